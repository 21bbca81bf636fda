module example {
    requires dev.headgate.servlet;
    requires org.apache.tomcat.embed.core;
}
