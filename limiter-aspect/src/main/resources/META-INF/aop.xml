<?xml version="1.0" encoding="UTF-8"?>
<!--
  The agent merges every aop.xml on the class path. An <include> here would turn off weaving for all that it does not
  name, and leave an application without its own aop.xml unlimited. Only annotated methods are ever changed.
-->
<aspectj>
  <aspects>
    <aspect name="dev.headgate.aspect.RateLimitAspect"/>
  </aspects>
  <weaver>
    <exclude within="dev.headgate.*"/>
    <exclude within="dev.headgate.internal..*"/>
    <exclude within="dev.headgate.servlet.internal..*"/>
    <exclude within="com.github.benmanes.caffeine..*"/>
    <exclude within="org.snakeyaml.engine..*"/>
    <exclude within="org.redisson..*"/>
    <exclude within="reactor.core..*"/>
    <exclude within="reactor.util..*"/>
    <!-- A proxy overrides the methods of an annotated class: it would be charged too, and the weaver fails on it. -->
    <exclude within="*..*SpringCGLIB*"/>
  </weaver>
</aspectj>
