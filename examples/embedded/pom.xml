<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>embedded</artifactId>
  <version>1</version>
  <description>Runs a Penstock pipeline inside its own process.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <broker>127.0.0.1:9092</broker>
    <data>${project.build.directory}/data</data>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.penstock</groupId>
      <artifactId>penstock-engine</artifactId>
      <version>0.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>--add-opens=java.base/java.nio=ALL-UNNAMED</argument>
            <argument>--enable-native-access=ALL-UNNAMED</argument>
            <!-- The example brings no logger, which SLF4J would remark on. -->
            <argument>-Dslf4j.internal.verbosity=ERROR</argument>
            <argument>-classpath</argument>
            <classpath/>
            <argument>example.Embedded</argument>
            <argument>${broker}</argument>
            <argument>${data}</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
