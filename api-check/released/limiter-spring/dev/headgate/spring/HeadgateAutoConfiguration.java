package dev.headgate.spring;

public final class HeadgateAutoConfiguration {
    HeadgateAutoConfiguration() {}
}
