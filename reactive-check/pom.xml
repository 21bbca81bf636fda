<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headgate</groupId>
    <artifactId>headgate-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>

  <!-- A module of its own, so that it has no servlet API, and installing Headgate downloads no Kotlin compiler. -->
  <artifactId>reactive-check</artifactId>
  <name>Headgate reactive check</name>
  <description>Runs limited Reactor and Kotlin methods under WebFlux on Netty. Not published.</description>

  <properties>
    <!-- The Kotlin of Spring Boot 3.5. What it compiles also runs on that of Boot 4. -->
    <kotlin.oldest>1.9.25</kotlin.oldest>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot3.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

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
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webflux</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-security</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-reflect</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-reactor</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin.oldest}</version>
        <executions>
          <execution>
            <phase>process-test-resources</phase>
            <goals>
              <goal>test-compile</goal>
            </goals>
            <configuration>
              <sourceDirs>
                <sourceDir>${project.basedir}/src/test/kotlin</sourceDir>
              </sourceDirs>
              <jvmTarget>17</jvmTarget>
              <javaParameters>true</javaParameters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <systemPropertyVariables>
            <expected.boot>${spring-boot3.version}</expected.boot>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The same classes on Spring Boot 4, with its Kotlin. -->
          <execution>
            <id>boot4</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>boot4</reportNameSuffix>
              <systemPropertyVariables>
                <expected.boot>${spring-boot4.version}</expected.boot>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>io.micrometer:*</exclude>
                <exclude>io.netty:*</exclude>
                <exclude>io.projectreactor*:*</exclude>
                <exclude>org.jetbrains.kotlin*:*</exclude>
                <exclude>org.springframework*:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.springframework.boot</groupId>
                  <artifactId>spring-boot-starter-webflux</artifactId>
                  <version>${spring-boot4.version}</version>
                </dependency>
                <dependency>
                  <groupId>org.springframework.boot</groupId>
                  <artifactId>spring-boot-starter-security</artifactId>
                  <version>${spring-boot4.version}</version>
                </dependency>
                <dependency>
                  <groupId>org.jetbrains.kotlin</groupId>
                  <artifactId>kotlin-reflect</artifactId>
                  <version>2.4.21</version>
                </dependency>
                <dependency>
                  <groupId>org.jetbrains.kotlinx</groupId>
                  <artifactId>kotlinx-coroutines-reactor</artifactId>
                  <version>1.11.0</version>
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
