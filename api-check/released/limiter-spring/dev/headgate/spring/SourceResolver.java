package dev.headgate.spring;

@FunctionalInterface
public interface SourceResolver {
    Object resolve(dev.headgate.Caller caller);
}
