<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of the engines that the tests run on. See install.sh. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>methquant</groupId>
    <artifactId>nextflow-engine</artifactId>
    <version>1</version>
    <packaging>pom</packaging>
    <!-- The Groovy that these releases came with cannot read Java 25's classes. -->
    <dependencyManagement>
        <dependencies>
            <dependency>
                <groupId>org.apache.groovy</groupId>
                <artifactId>groovy-bom</artifactId>
                <version>4.0.32</version>
                <type>pom</type>
                <scope>import</scope>
            </dependency>
        </dependencies>
    </dependencyManagement>
    <profiles>
        <!-- The oldest release that the pipelines support. -->
        <profile>
            <id>nextflow</id>
            <dependencies>
                <dependency>
                    <groupId>io.nextflow</groupId>
                    <artifactId>nextflow</artifactId>
                    <version>24.10.0</version>
                </dependency>
            </dependencies>
        </profile>
        <!-- For the linter and the strict parser. No one release with them resolves completely. -->
        <profile>
            <id>nextflow-strict</id>
            <dependencies>
                <dependency>
                    <groupId>io.nextflow</groupId>
                    <artifactId>nextflow</artifactId>
                    <version>25.04.0</version>
                    <exclusions>
                        <exclusion>
                            <groupId>io.seqera</groupId>
                            <artifactId>lib-trace</artifactId>
                        </exclusion>
                    </exclusions>
                </dependency>
                <dependency>
                    <groupId>io.nextflow</groupId>
                    <artifactId>nf-commons</artifactId>
                    <version>25.04.4</version>
                </dependency>
                <dependency>
                    <groupId>io.nextflow</groupId>
                    <artifactId>nf-httpfs</artifactId>
                    <version>25.04.4</version>
                </dependency>
            </dependencies>
        </profile>
        <!-- Nextflow's S3 plugin is in no Maven repository. Amazon's provider serves s3x:// paths. -->
        <profile>
            <id>nextflow-s3</id>
            <dependencies>
                <dependency>
                    <groupId>io.nextflow</groupId>
                    <artifactId>nextflow</artifactId>
                    <version>24.10.0</version>
                </dependency>
                <dependency>
                    <groupId>software.amazon.nio.s3</groupId>
                    <artifactId>aws-java-nio-spi-for-s3</artifactId>
                    <version>2.3.0</version>
                </dependency>
            </dependencies>
        </profile>
    </profiles>
</project>
