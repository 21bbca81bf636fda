<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headgate</groupId>
    <artifactId>headgate-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>

  <!-- A module of its own, so that one contract covers all adapters, and installing Headgate downloads no SDK. -->
  <artifactId>client-check</artifactId>
  <name>Headgate client check</name>
  <description>Runs HTTP clients and LLM SDKs through a gate, against a loopback upstream. Not published.</description>

  <dependencies>
    <dependency>
      <groupId>dev.headgate</groupId>
      <artifactId>limiter-spring</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.headgate</groupId>
      <artifactId>test-support</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webflux</artifactId>
      <version>${spring-boot3.version}</version>
      <scope>test</scope>
      <exclusions>
        <!-- The SDKs bring the Jackson that they were built with. -->
        <exclusion>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-json</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp</artifactId>
      <version>${okhttp4.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.openai</groupId>
      <artifactId>openai-java</artifactId>
      <version>4.109.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.anthropic</groupId>
      <artifactId>anthropic-java</artifactId>
      <version>3.19.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dsun.net.httpserver.nodelay=true</argLine>
          <systemPropertyVariables>
            <expected.boot>${spring-boot3.version}</expected.boot>
            <expected.okhttp>${okhttp4.version}</expected.okhttp>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The same classes on Spring Boot 4 and OkHttp 5. The SDKs are run on the OkHttp that they bring. -->
          <execution>
            <id>newest-clients</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>newest-clients</reportNameSuffix>
              <excludedGroups>sdk</excludedGroups>
              <systemPropertyVariables>
                <expected.boot>${spring-boot4.version}</expected.boot>
                <expected.okhttp>${okhttp5.version}</expected.okhttp>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>com.squareup.*:*</exclude>
                <exclude>io.micrometer:*</exclude>
                <exclude>io.netty:*</exclude>
                <exclude>io.projectreactor*:*</exclude>
                <exclude>org.jetbrains.kotlin:*</exclude>
                <exclude>org.springframework*:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.springframework.boot</groupId>
                  <artifactId>spring-boot-starter-webflux</artifactId>
                  <version>${spring-boot4.version}</version>
                  <exclusions>
                    <exclusion>
                      <groupId>org.springframework.boot</groupId>
                      <artifactId>spring-boot-starter-jackson</artifactId>
                    </exclusion>
                  </exclusions>
                </dependency>
                <dependency>
                  <groupId>com.squareup.okhttp3</groupId>
                  <artifactId>okhttp-jvm</artifactId>
                  <version>${okhttp5.version}</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
