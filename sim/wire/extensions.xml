<?xml version="1.0"?>
<!-- The methods that RabbitMQ takes or sends beyond the extended specification of 2013. -->
<amqp>
  <class name="connection" index="10">
    <method name="blocked" index="60"><field name="reason" type="shortstr"/></method>
    <method name="unblocked" index="61"/>
    <method name="update-secret" index="70">
      <field name="new-secret" type="longstr"/>
      <field name="reason" type="shortstr"/>
    </method>
    <method name="update-secret-ok" index="71"/>
  </class>
  <!-- This class is left over from 0-8. Its five flags mean nothing. -->
  <class name="access" index="30">
    <method name="request" index="10">
      <field name="realm" type="shortstr"/>
      <field name="flags" type="octet"/>
    </method>
    <method name="request-ok" index="11"><field name="ticket" type="short"/></method>
  </class>
</amqp>
