/**
 * Empty, and never published. It lets a library say that it reads Tomcat's module, which holds the servlet API in Spring
 * Boot. The real one cannot be compiled against beside {@code jakarta.servlet}, since both export the same packages.
 */
module org.apache.tomcat.embed.core {}
