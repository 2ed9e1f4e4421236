# It needs the images, so only `make test-containers` names it.
collect_ignore = ["test_podman.yml"]
