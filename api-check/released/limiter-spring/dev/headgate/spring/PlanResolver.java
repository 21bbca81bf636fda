package dev.headgate.spring;

@FunctionalInterface
public interface PlanResolver {
    dev.headgate.Plan planOf(String key);
}
