package dev.headgate.servlet;

@FunctionalInterface
public interface RefusalWriter {
    void write(jakarta.servlet.http.HttpServletRequest request, jakarta.servlet.http.HttpServletResponse response, dev.headgate.Permit refused) throws java.io.IOException;
}
