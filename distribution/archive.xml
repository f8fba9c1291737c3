<?xml version="1.0" encoding="UTF-8"?>
<!-- What `mvn package` puts into server/target/penstock-VERSION.tar. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <!-- The jars are compressed already. -->
    <format>tar</format>
  </formats>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../distribution/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../distribution/libexec</directory>
      <outputDirectory>libexec</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../docs</directory>
      <outputDirectory>docs</outputDirectory>
    </fileSet>
  </fileSets>

  <files>
    <file>
      <source>${project.basedir}/../CHANGELOG.md</source>
    </file>
    <file>
      <source>${project.basedir}/../README.md</source>
    </file>
  </files>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <!-- Two groups may use one artifact's name. -->
      <outputFileNameMapping>${artifact.groupId}.${artifact.artifactId}-${artifact.version}${dashClassifier?}.${artifact.extension}</outputFileNameMapping>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
