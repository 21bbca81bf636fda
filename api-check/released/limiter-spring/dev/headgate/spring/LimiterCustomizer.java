package dev.headgate.spring;

@FunctionalInterface
public interface LimiterCustomizer {
    void customize(dev.headgate.LimiterBuilder builder);
}
