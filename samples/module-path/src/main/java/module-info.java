module example {
    requires dev.headgate.servlet;
    requires micrometer.core;
    requires org.eclipse.jetty.ee10.servlet;
}
