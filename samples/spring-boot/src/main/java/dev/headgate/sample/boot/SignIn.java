package dev.headgate.sample.boot;

import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Stands in for an identity provider: it signs a token for anyone who asks, with a key that lasts until the next start. */
@RestController
class SignIn {
    private final SecretKey key = KeyGenerator.getInstance("HmacSHA256").generateKey();
    private final JwtEncoder encoder = NimbusJwtEncoder.withSecretKey(key).build();

    SignIn() throws NoSuchAlgorithmException {}

    JwtDecoder decoder() {
        return NimbusJwtDecoder.withSecretKey(key).build();
    }

    @PostMapping("/token")
    String token(@RequestParam String user, @RequestParam(defaultValue = "free") String plan) {
        JwtClaimsSet claims = JwtClaimsSet.builder()
                .subject(user)
                .claim("plan", plan)
                .expiresAt(Instant.now().plus(Duration.ofHours(1)))
                .build();
        return encoder.encode(JwtEncoderParameters.from(claims)).getTokenValue();
    }
}
