package dev.headgate;

public interface Caller {
    default Object argument(String name) { throw null; }
    default Object attribute(String name) { throw null; }
    default String header(String name) { throw null; }
    default String ip() { throw null; }
    default String pathVariable(String name) { throw null; }
    default String principal() { throw null; }
    default String query(String name) { throw null; }
}
