package dev.headgate;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits how often a method runs. Give either the numbers or the name of a policy that holds them:
 *
 * <pre>
 * &#64;RateLimited(limit = 5, window = "1m", key = "ip")
 * &#64;RateLimited(policy = "chat")
 * </pre>
 *
 * <p>On a servlet's class or its {@code doGet}, {@code doPost}... the filter applies it, and on a Spring bean {@code
 * limiter-spring} does. Anywhere else the class must be woven with {@code limiter-aspect}. A refused call throws
 * {@link RateLimitExceededException} in place of running. <b>Outside servlets and Spring, it does nothing in a class that
 * is not woven, or on an abstract method of a type with no annotation.</b>
 *
 * <p>Several on one method are charged all or nothing. On a type, it covers each public method that the type declares
 * and the methods that override it, except those that have annotations of their own or are {@link Exempt}. An application's own annotation that carries
 * this one, and is retained at run time, works as this one does.
 *
 * <p>An annotation that cannot work makes each call throw an {@link IllegalStateException} that names the method.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Repeatable(RateLimited.List.class)
public @interface RateLimited {
    /** The value of a number that was left out. */
    long UNSET = Long.MIN_VALUE;

    /** How many calls each key may make in a {@link #window()}. 0 refuses every call. */
    long limit() default UNSET;

    /** The window of the {@link #limit()}, spelt as in the rules file: {@code "1m"}, {@code "500ms"}, {@code "day"}. */
    String window() default "";

    /**
     * Whose calls are counted together, spelt as in the rules file: {@code "ip"}, {@code "header:X-Api-Key | ip"}.
     * {@code "arg:phone"} names an argument of the method, {@code "arg:0"} is its first, and
     * {@code "arg:order.customer.id"} a property of one. The default is
     * {@code "principal | ip | global"}.
     */
    String key() default "";

    /**
     * Conditions that must all hold for the limit to apply, spelt as in the rules file: {@code "not principal"}, {@code
     * "arg:order.kind = bulk | import"}.
     */
    String[] when() default {};

    /** Conditions of which any one excuses a call, such as {@code "role:admin"}. */
    String[] unless() default {};

    /** The policy in the limiter's rules that gives the limits and the key. Only {@link #cost()} and {@link #maxWait()} go with it. */
    String policy() default "";

    /** One algorithm. The default is a token bucket, or a fixed window for days, weeks and months. */
    Algorithm[] algorithm() default {};

    /** How many calls a bucket can pass at once. The default is the limit, or 1 for a leaky bucket. */
    long burst() default UNSET;

    /** How many requests one call counts as. The default is 1, or the cost that the {@link #policy()} sets. */
    long cost() default UNSET;

    /**
     * How long a call may wait for its turn in place of being refused, from {@code "1ms"} to {@code "1d"}. Beside a
     * {@link #policy()} it takes the place of {@code max-wait}, for every limit of the call. The default is to wait only
     * as the policy's {@code queue} and {@code slow-down} say.
     *
     * <p>The filter suspends a servlet's request. A woven method blocks its caller, also if it returns a future; an
     * interrupt ends the wait and stays set.
     */
    String maxWait() default "";

    /**
     * Makes methods share their counters, and names the limit in response headers: 1 to 100 letters, digits, {@code _},
     * {@code .} and {@code -}. Methods with one name must agree on the window and the algorithm. Without a name, each
     * method has its own counters, under a name that is made from its signature and so is the same on every node.
     */
    String name() default "";

    /** Takes a method out of the limits on its type. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @interface Exempt {}

    /** Holds repeated annotations. The compiler writes it. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface List {
        /** The annotations, in the order of the source. */
        RateLimited[] value();
    }
}
