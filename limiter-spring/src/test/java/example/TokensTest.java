package example;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.headgate.RateLimited;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.client.authentication.OAuth2AuthenticationToken;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.core.oidc.OidcIdToken;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.user.DefaultOAuth2User;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.security.oauth2.server.resource.authentication.JwtGrantedAuthoritiesConverter;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The sources {@code claim:} and {@code role:} under Spring Security. Every path is open to those with no token. */
class TokensTest {
    private static RSAKey issuersKey;
    private static RunningApp app;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Api {
        @Bean
        JwtDecoder decoder() throws JOSEException {
            return NimbusJwtDecoder.withPublicKey(issuersKey.toRSAPublicKey()).build();
        }

        @Bean
        @Order(1)
        SecurityFilterChain signed(HttpSecurity http) throws Exception {
            JwtGrantedAuthoritiesConverter roles = new JwtGrantedAuthoritiesConverter();
            roles.setAuthoritiesClaimName("roles");
            roles.setAuthorityPrefix("ROLE_");
            JwtAuthenticationConverter converter = new JwtAuthenticationConverter();
            converter.setJwtGrantedAuthoritiesConverter(roles);
            return http.securityMatcher("/jwt/**")
                    .oauth2ResourceServer(server -> server.jwt(jwt -> jwt.jwtAuthenticationConverter(converter)))
                    .build();
        }

        @Bean
        @Order(2)
        SecurityFilterChain opaque(HttpSecurity http) throws Exception {
            return http.securityMatcher("/opaque/**")
                    .oauth2ResourceServer(server -> server.opaqueToken(opaque -> opaque.introspector(
                            token -> new DefaultOAuth2AuthenticatedPrincipal(claimsOf(token), List.of()))))
                    .build();
        }

        /** Signs a user in as a login, or an application's own filter, would leave them. */
        @Bean
        @Order(3)
        SecurityFilterChain others(HttpSecurity http) throws Exception {
            Filter signIn = (request, response, chain) -> {
                String kind = request.getParameter("kind");
                if (kind != null) {
                    SecurityContextHolder.getContext().setAuthentication(authentication(kind));
                }
                chain.doFilter(request, response);
            };
            return http.addFilterBefore(signIn, AnonymousAuthenticationFilter.class)
                    .build();
        }

        @RestController
        static class Pages {
            @GetMapping({"/*/tenants", "/*/guests"})
            String page() {
                return "served";
            }

            @GetMapping("/jwt/annotated")
            @RateLimited(limit = 1, window = "1h", key = "claim:tenant")
            String annotated() {
                return "served";
            }
        }
    }

    private static Map<String, Object> claimsOf(String tenant) {
        return Map.of("sub", "ann", "tenant", tenant, "plan", "pro");
    }

    private static Authentication authentication(String kind) {
        Map<String, Object> claims = claimsOf(kind);
        Jwt jwt = new Jwt("token", null, null, Map.of("alg", "RS256"), claims);
        return switch (kind) {
            case "oidc" ->
                new OAuth2AuthenticationToken(
                        new DefaultOidcUser(List.of(), new OidcIdToken("token", null, null, claims)), List.of(), "idp");
            case "oauth2" ->
                new OAuth2AuthenticationToken(new DefaultOAuth2User(List.of(), claims, "sub"), List.of(), "idp");
            case "custom" -> UsernamePasswordAuthenticationToken.authenticated(jwt, null, List.of());
            case "password" -> UsernamePasswordAuthenticationToken.authenticated("ann", null, List.of());
            default -> new JwtAuthenticationToken(jwt);
        };
    }

    @BeforeAll
    static void start() throws JOSEException {
        issuersKey = new RSAKeyGenerator(2048).generate();
        app = new RunningApp(Api.class, "tokens.yaml");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static String token(RSAKey key, Map<String, Object> claims) throws Exception {
        SignedJWT jwt = new SignedJWT(new JWSHeader(JWSAlgorithm.RS256), JWTClaimsSet.parse(claims));
        jwt.sign(new RSASSASigner(key));
        return jwt.serialize();
    }

    private static String token(Map<String, Object> claims) throws Exception {
        return token(issuersKey, claims);
    }

    private static List<Integer> statuses(int times, String path, String token) {
        return Stream.generate(() -> app.send(app.request(path).header("Authorization", "Bearer " + token))
                        .statusCode())
                .limit(times)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/jwt/tenants", "/jwt/annotated"})
    void aClaimIsAKey(String path) throws Exception {
        assertThat(statuses(1, path, token(Map.of("sub", "ann", "tenant", "acme"))))
                .containsExactly(200);
        assertThat(statuses(1, path, token(Map.of("sub", "bob", "tenant", "acme"))))
                .containsExactly(429);
        assertThat(statuses(1, path, token(Map.of("sub", "bob", "tenant", 7)))).containsExactly(200);
    }

    @Test
    void aClaimIsAPlan() throws Exception {
        assertThat(statuses(4, "/jwt/tenants", token(claimsOf("paying")))).containsExactly(200, 200, 200, 429);
    }

    @Test
    void aNestedClaimAndARoleAreConditions() throws Exception {
        Map<String, Object> guest = Map.of("roles", List.of("reader", "guest"));
        Map<String, Object> member = Map.of("roles", List.of("reader"));

        assertThat(statuses(2, "/jwt/guests", token(Map.of("sub", "ann", "realm_access", guest))))
                .containsExactly(200, 429);
        assertThat(statuses(2, "/jwt/guests", token(Map.of("sub", "bob", "realm_access", member))))
                .containsExactly(200, 200);
        assertThat(statuses(
                        2,
                        "/jwt/guests",
                        token(Map.of("sub", "eve", "realm_access", guest, "roles", List.of("admin")))))
                .containsExactly(200, 200);
    }

    @Test
    void aTokenThatWasNotVerifiedGivesNoClaim() throws Exception {
        Map<String, Object> claims = Map.of("sub", "eve", "tenant", "victim");
        String forged = token(new RSAKeyGenerator(2048).generate(), claims);
        String unsigned = new PlainJWT(JWTClaimsSet.parse(claims)).serialize();

        for (String token : List.of(forged, unsigned)) {
            assertThat(statuses(1, "/jwt/tenants", token)).containsExactly(401);
            assertThat(statuses(1, "/unchecked/tenants", token))
                    .as("the key is missing")
                    .containsExactly(400);
        }
        assertThat(statuses(2, "/jwt/tenants", token(claims)))
                .as("nothing was charged")
                .containsExactly(200, 429);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/opaque/tenants",
                "/own/tenants?kind=oidc",
                "/own/tenants?kind=oauth2",
                "/own/tenants?kind=custom"
            })
    void otherAuthenticationsHaveClaims(String path) {
        assertThat(statuses(4, path, "opaque")).containsExactly(200, 200, 200, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"password", "unauthenticated"})
    void theseHaveNone(String kind) {
        assertThat(statuses(1, "/own/tenants?kind=" + kind, "unused")).containsExactly(400);
    }
}
