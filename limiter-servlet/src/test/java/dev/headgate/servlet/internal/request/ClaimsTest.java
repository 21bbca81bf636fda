package dev.headgate.servlet.internal.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headgate.servlet.Container;
import dev.headgate.servlet.Site;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.StringReader;
import java.math.BigDecimal;
import java.security.Principal;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Claims of MicroProfile JWT, and roles. The starter's tests have Spring Security's. */
class ClaimsTest {
    private static final Token ANN =
            new Token(Json.createReader(new StringReader("""
            {"tenant": "acme", "seats": 3, "paid": true, "trial": false, "gone": null, "teams": ["red", 7, null],
             "realm": {"roles": ["admin"], "plan": "nested", "my.app": {"plan": "pro"}}, "realm.plan": "exact",
             "https://example.com/app": {"plan": "gold"}}""")).readObject());

    @RegisterExtension
    final Site site = new Site();

    private record Token(JsonObject claims) implements JsonWebToken {
        @Override
        public String getName() {
            return "ann";
        }

        @Override
        public Set<String> getClaimNames() {
            return claims.keySet();
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        public <T> T getClaim(String name) {
            return (T) claims.get(name);
        }
    }

    public record Lookalike(String getName) implements Principal {
        public Object getClaim(String name) {
            return "acme";
        }
    }

    @Test
    void jsonValuesComeOutPlain() {
        assertThat(Stream.of("tenant", "seats", "paid", "trial", "gone", "teams")
                        .map(name -> Claims.read(ANN, name)))
                .containsExactly("acme", new BigDecimal(3), true, false, null, List.of("red", new BigDecimal(7)));
    }

    @Test
    void theExactNameComesBeforeAPath() {
        assertThat(Stream.of("realm.plan", "realm.roles", "realm.my.app.plan", "https://example.com/app.plan")
                        .map(name -> Claims.read(ANN, name)))
                .containsExactly("exact", List.of("admin"), "pro", "gold");
        assertThat(List.of("none", "realm.none", "tenant.more", "realm.", ".tenant"))
                .allMatch(name -> Claims.read(ANN, name) == null);
    }

    @Test
    void otherPrincipalsHaveNoClaims() {
        assertThat(Claims.read(new Lookalike("ann"), "tenant")).isNull();
        assertThat(Claims.read(null, "tenant")).isNull();
    }

    @Test
    void claimsServeAsKeyConditionPlanAndCost() throws Exception {
        site.filter((request, response, chain) -> chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return ANN;
                    }
                },
                response));
        site.start("""
                policies:
                  api:
                    match: /**
                    key: claim:tenant
                    missing-key: deny
                    when: [claim:teams = red, claim:paid = true]
                    cost: claim:seats
                    limit: 3/h
                    plan: claim:https://example.com/app.plan
                    plans: { gold: 6/h }
                """);

        assertThat(site.statuses(3, "/")).containsExactly(200, 200, 429);
    }

    @Test
    @Tag(Container.EVERY)
    void aRoleComesFromTheContainersLogin() throws Exception {
        site.on("/members/*", (request, response) -> {}).start("""
                policies:
                  api:
                    match: /**
                    key: principal
                    unless: role:admin
                    limit: 1/h
                    plan: role:staff | role:customer
                    plans: { staff: 3/h, customer: 2/h }
                """);
        String ann = "Authorization: Basic " + Base64.getEncoder().encodeToString("ann:ann".getBytes(UTF_8));

        assertThat(site.statuses(3, "/members/a", ann)).containsExactly(200, 200, 429);
        assertThat(site.statuses(2, "/")).containsExactly(200, 429);
    }
}
