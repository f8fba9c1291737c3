<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- Names and messages are users' text, and must not start a line of their own or steer a terminal. -->
      <pattern>%d{yyyy-MM-dd HH:mm:ss.SSS} %-5level %logger{0}: %replace(%msg){'\p{Cntrl}+', ' '}%n</pattern>
    </encoder>
  </appender>

  <logger name="dev.penstock" level="${penstock.log:-INFO}"/>

  <!-- These warn about every retry, and Penstock reports the outcome itself. -->
  <logger name="org.apache.kafka" level="ERROR"/>
  <logger name="org.apache.kafka.clients.NetworkClient" level="OFF"/>
  <logger name="org.apache.kafka.clients.consumer.internals.ConsumerCoordinator" level="OFF"/>
  <logger name="kafka" level="ERROR"/>
  <logger name="org.apache.zookeeper" level="ERROR"/>

  <!-- On a busy machine the sandbox's broker calls its own late heartbeats and late partitions errors. -->
  <logger name="state.change.logger" level="OFF"/>
  <logger name="org.apache.kafka.controller.ReplicationControlManager" level="OFF"/>
  <!-- It warns about what it ignores in a schema, which any message may bring. -->
  <logger name="org.apache.avro" level="ERROR"/>
  <!-- It takes the end of each poll's allowance for an error. -->
  <logger name="org.apache.kafka.clients.consumer.internals.CompletedFetch" level="OFF"/>

  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
