<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.rpcresources</groupId>
    <artifactId>rpc-resources-it-linkage</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rpc-resources-it-linkage-boot32</artifactId>
  <name>rpc-resources linkage on Boot 3.2</name>
  <description>The oldest version of everything.</description>

  <properties>
    <boot.version>3.2.0</boot.version>
    <grpc.version>${grpc.oldest.version}</grpc.version>
    <spring-grpc.version>0.12.0</spring-grpc.version>
  </properties>
</project>
