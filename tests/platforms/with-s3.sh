#!/bin/bash
# with-s3.sh WEED COMMAND...: run COMMAND beside SeaweedFS's S3 server, in a new network namespace.
set -eu
weed=$1
shift
ip link set lo up

export AWS_ACCESS_KEY_ID=dummy AWS_SECRET_ACCESS_KEY=dummydummy AWS_EC2_METADATA_DISABLED=true
export AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1 AWS_ENDPOINT_URL=http://127.0.0.1:8333
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
export AWS_REQUEST_CHECKSUM_CALCULATION=when_required
export S3_SPI_ENDPOINT=127.0.0.1:8333 S3_SPI_ENDPOINT_PROTOCOL=http S3_SPI_FORCE_PATH_STYLE=true
unset AWS_PROFILE AWS_SESSION_TOKEN

state=$(mktemp -d)
cat > "$state/s3.json" <<END
{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
  "credentials": [{"accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]}]}
END
"$weed" server -dir="$state" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.volumeSizeLimitMB=64 -volume.max=40 -s3 -s3.port=8333 -s3.port.iceberg=0 \
    -s3.config="$state/s3.json" > "$state/log" 2>&1 < /dev/null &
server=$!
trap 'kill -KILL "$server"; rm -rf "$state"' EXIT

for _ in $(seq 240); do
    if (: < /dev/tcp/127.0.0.1/8333) 2>/dev/null; then
        "$@"
        exit
    fi
    sleep 0.5
done
cat "$state/log" >&2
exit 1
