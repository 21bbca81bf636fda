package dev.headgate;

import org.jspecify.annotations.Nullable;

/**
 * What is known about whoever makes a call: one method for each source that a policy's key, cost, plan or conditions can name.
 *
 * <p>The filter and the aspect supply one. A {@linkplain LimiterBuilder#resolver resolver} reads one. To limit
 * another protocol, implement the methods that it can answer and pass it to {@link Call#to(String, Caller)}. Null, or
 * blank text, means that the source is absent.
 */
public interface Caller {
    /** The source {@code ip}: the client's address in one canonical spelling, or its prefix for IPv6. */
    default @Nullable String ip() {
        return null;
    }

    /** The source {@code principal}: the name of the authenticated user. */
    default @Nullable String principal() {
        return null;
    }

    /** The source {@code header:NAME}. Letter case in the name does not matter. */
    default @Nullable String header(String name) {
        return null;
    }

    /** The source {@code query:NAME}, decoded. */
    default @Nullable String query(String name) {
        return null;
    }

    /** The source {@code path:VAR}: the part of the path that {@code {VAR}} matched. */
    default @Nullable String pathVariable(String name) {
        return null;
    }

    /** The source {@code method}, in upper case. */
    default @Nullable String httpMethod() {
        return null;
    }

    /** The source {@code path}: decoded and normalised, from a leading slash, with no query or last slash. */
    default @Nullable String httpPath() {
        return null;
    }

    /** The source {@code host}: in lower case, with no port. */
    default @Nullable String httpHost() {
        return null;
    }

    /** The source {@code cookie:NAME}. */
    default @Nullable String cookieValue(String name) {
        return null;
    }

    /** The source {@code form:NAME}: a parameter from the query or the body, as the application gets it. */
    default @Nullable String formValue(String name) {
        return null;
    }

    /**
     * The source {@code json:PATH}: a {@link Boolean}, or the text of a string or number, in a JSON body.
     *
     * @param path names and positions with dots between, such as {@code items.0.id}
     */
    default @Nullable Object jsonValue(String path) {
        return null;
    }

    /** The source {@code basic-user}: the name in {@code Authorization: Basic}, whether or not its password is right. */
    default @Nullable String basicUserName() {
        return null;
    }

    /** The source {@code claim:NAME}: a claim of a token that has been verified. It may be a collection. */
    default @Nullable Object claimValue(String name) {
        return null;
    }

    /** Whether the source {@code role:NAME} is present. */
    default boolean holdsRole(String name) {
        return false;
    }

    /** The source {@code attribute:NAME}. */
    default @Nullable Object attribute(String name) {
        return null;
    }

    /** The source {@code arg:NAME}: an argument of the limited method. If {@code order.customer.id} gives null, it is looked for in
     * the argument {@code order}. */
    default @Nullable Object argument(String name) {
        return null;
    }
}
