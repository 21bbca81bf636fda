package dev.headgate.servlet.internal.request;

import java.security.Principal;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The claims of the token with which a user was signed in, by Spring Security or MicroProfile JWT.
 *
 * <p>They come from the request's principal alone, so the application has verified them. A principal of any other type
 * has none, whatever its methods are called.
 */
final class Claims {
    private static final String MICROPROFILE_TOKEN = "org.eclipse.microprofile.jwt.JsonWebToken";
    private static final String AUTHENTICATION = "org.springframework.security.core.Authentication";
    private static final String TOKEN_AUTHENTICATION =
            "org.springframework.security.oauth2.server.resource.authentication.AbstractOAuth2TokenAuthenticationToken";
    private static final String CLAIM_ACCESSOR = "org.springframework.security.oauth2.core.ClaimAccessor";
    private static final String OAUTH2_PRINCIPAL =
            "org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal";
    private static final String ANONYMOUS = "org.springframework.security.authentication.AnonymousAuthenticationToken";
    private static final String JSON_VALUE = "jakarta.json.JsonValue";

    private Claims() {}

    /** The claim of this name, else the one that it leads to as a dotted path. Null if there is neither. */
    static @Nullable Object read(@Nullable Principal user, String name) {
        if (user == null) {
            return null;
        }
        if (Members.isA(user, MICROPROFILE_TOKEN)) {
            return find(claim -> Members.call(user, "getClaim", claim), name);
        }
        return ofSpring(user) instanceof Map<?, ?> claims ? find(claims::get, name) : null;
    }

    /** Whether Spring Security has granted the user a role, or null if the user is not one of its. */
    static @Nullable Boolean hasRole(Principal user, String role) {
        if (!Members.isA(user, AUTHENTICATION)) {
            return null;
        }
        String authority = role.startsWith("ROLE_") ? role : "ROLE_" + role;
        return Members.all(user, "getAuthorities").stream()
                .anyMatch(each -> authority.equals(Members.get(each, "getAuthority")));
    }

    /** Whether Spring Security stands this principal in for somebody who has not signed in. */
    static boolean isAnonymous(Principal user) {
        return Members.isA(user, ANONYMOUS)
                || (Members.isA(user, AUTHENTICATION) && Boolean.FALSE.equals(Members.get(user, "isAuthenticated")));
    }

    private static @Nullable Object ofSpring(Principal user) {
        if (!Members.isA(user, AUTHENTICATION) || !Boolean.TRUE.equals(Members.get(user, "isAuthenticated"))) {
            return null;
        }
        if (Members.isA(user, TOKEN_AUTHENTICATION)) {
            return Members.get(user, "getTokenAttributes");
        }
        Object principal = Members.get(user, "getPrincipal");
        if (principal == null) {
            return null;
        }
        if (Members.isA(principal, OAUTH2_PRINCIPAL)) {
            return Members.get(principal, "getAttributes");
        }
        return Members.isA(principal, CLAIM_ACCESSOR) ? Members.get(principal, "getClaims") : null;
    }

    /** A step of a path may have dots of its own, as in {@code https://example.com/app.plan}. */
    private static @Nullable Object find(Function<String, ? extends @Nullable Object> claims, String name) {
        Object value = plain(claims.apply(name));
        for (int dot = name.lastIndexOf('.'); value == null && dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
            if (claims.apply(name.substring(0, dot)) instanceof Map<?, ?> inner) {
                value = find(inner::get, name.substring(dot + 1));
            }
        }
        return value;
    }

    /** Without the types of Jakarta JSON, whose strings print with quotes around them. */
    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Collection<?> several) {
            return several.stream().map(Claims::plain).filter(Objects::nonNull).toList();
        }
        if (value == null || !Members.isA(value, JSON_VALUE)) {
            return value;
        }
        return switch (String.valueOf(Members.get(value, "getValueType"))) {
            case "STRING" -> Members.get(value, "getString");
            case "NUMBER" -> Members.get(value, "bigDecimalValue");
            case "TRUE" -> true;
            case "FALSE" -> false;
            case "NULL" -> null;
            default -> value;
        };
    }
}
