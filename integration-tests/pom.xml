<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.rpcresources</groupId>
    <artifactId>rpc-resources-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rpc-resources-integration-tests</artifactId>
  <name>rpc-resources integration tests</name>
  <description>One small app per supported stack, each with its own dependency management.</description>
  <packaging>pom</packaging>

  <modules>
    <module>contract</module>
    <module>netdevh</module>
    <module>lognet</module>
    <module>boot4</module>
    <module>boot4-setups</module>
    <module>http</module>
    <module>linkage</module>
    <module>plain</module>
    <module>no-grpc</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <selenium.version>4.53.0</selenium.version>
    <excludedGroups>matrix</excludedGroups>
    <!-- These tests mostly start apps, which is quicker without the optimizing compiler. -->
    <argLine>-XX:TieredStopAtLevel=1</argLine>
  </properties>

  <profiles>
    <profile>
      <id>matrix</id>
      <properties>
        <excludedGroups/>
      </properties>
      <modules>
        <module>backends</module>
        <module>boot32</module>
        <module>boot4-aot</module>
        <module>boot4-tracing</module>
        <module>boot41</module>
        <module>browser</module>
        <module>cloud</module>
        <module>defaults</module>
        <module>defaults-boot32</module>
        <module>fleet</module>
        <module>gateway</module>
        <module>http-boot3</module>
        <module>http-boot32</module>
        <module>http-jetty</module>
        <module>http-undertow</module>
        <module>interop</module>
        <module>kotlin</module>
        <module>operator</module>
        <module>operator-boot4</module>
        <module>otel-agent</module>
        <module>plain-oldest</module>
        <module>spring-grpc0</module>
        <module>spring-grpc1</module>
      </modules>
    </profile>
  </profiles>
</project>
