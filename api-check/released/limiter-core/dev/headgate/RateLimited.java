package dev.headgate;

@java.lang.annotation.Documented
@java.lang.annotation.Retention(value = java.lang.annotation.RetentionPolicy.RUNTIME)
@java.lang.annotation.Target(value = {java.lang.annotation.ElementType.METHOD, java.lang.annotation.ElementType.TYPE})
@java.lang.annotation.Repeatable(value = dev.headgate.RateLimited.List.class)
public @interface RateLimited {
    public static final long UNSET = -9223372036854775808L;
    dev.headgate.Algorithm[] algorithm() default {};
    long burst() default -9223372036854775808L;
    long cost() default -9223372036854775808L;
    String key() default "";
    long limit() default -9223372036854775808L;
    String maxWait() default "";
    String name() default "";
    String policy() default "";
    String window() default "";
    @java.lang.annotation.Documented
    @java.lang.annotation.Retention(value = java.lang.annotation.RetentionPolicy.RUNTIME)
    @java.lang.annotation.Target(value = {java.lang.annotation.ElementType.METHOD})
    public @interface Exempt {
    }
    @java.lang.annotation.Documented
    @java.lang.annotation.Retention(value = java.lang.annotation.RetentionPolicy.RUNTIME)
    @java.lang.annotation.Target(value = {java.lang.annotation.ElementType.METHOD, java.lang.annotation.ElementType.TYPE})
    public @interface List {
        dev.headgate.RateLimited[] value();
    }
}
