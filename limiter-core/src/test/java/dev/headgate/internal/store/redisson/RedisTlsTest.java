package dev.headgate.internal.store.redisson;

import static dev.headgate.internal.store.redisson.Limiters.connected;
import static dev.headgate.internal.store.redisson.Limiters.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headgate.LettuceRedis;
import dev.headgate.Limiter;
import dev.headgate.internal.store.redis.RedisClientKind;
import dev.headgate.testing.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SslOptions;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RedisTlsTest {
    @TempDir
    Path folder;

    @Test
    void aTrustedCertificateIsUsedAndAnUntrustedOneStopsStartUp() throws Exception {
        Path trustStore = certify();
        int port = RedisServer.freePort();
        String url = "rediss://127.0.0.1:" + port;
        Path file = Limiters.redissonFile(folder, """
                sslTruststore: %s
                sslTruststorePassword: changeit
                singleServerConfig: { address: "%s" }
                """.formatted(trustStore.toUri(), url));
        try (RedisServer redis = RedisServer.start(
                "--tls-port", Integer.toString(port),
                "--tls-cert-file", folder.resolve("cert.pem").toString(),
                "--tls-key-file", folder.resolve("key.pem").toString(),
                "--tls-ca-cert-file", folder.resolve("cert.pem").toString(),
                "--tls-auth-clients", "no")) {
            try (Limiter limiter = Limiters.builder().redisConfig(file).build()) {
                assertThat(take(connected(limiter), "a")).isEqualTo("9 left");
            }
            assertThatIllegalStateException()
                    .isThrownBy(Limiters.builder().redisUrl(url)::build)
                    .withMessageContaining("certificate");
            RedisClient lettuce = RedisClientKind.lettuce(url);
            assertThatIllegalStateException()
                    .isThrownBy(Limiters.builder().lettuce(LettuceRedis.of(lettuce))::build)
                    .withMessageContaining("certificate");
            SslOptions trusting = SslOptions.builder()
                    .truststore(trustStore.toFile(), "changeit")
                    .build();
            lettuce.setOptions(ClientOptions.builder().sslOptions(trusting).build());
            try (Limiter limiter =
                    Limiters.builder().lettuce(LettuceRedis.of(lettuce)).build()) {
                assertThat(take(connected(limiter), "a")).isEqualTo("8 left");
            }

            redis.cli("config", "set", "tls-auth-clients", "yes");
            assertThatIllegalStateException()
                    .isThrownBy(Limiters.builder().redisConfig(file)::build)
                    .withMessageContaining("certificate");
            assertThatIllegalStateException()
                    .isThrownBy(Limiters.builder().lettuce(LettuceRedis.of(lettuce))::build)
                    .withMessageContaining("certificate");
        }
    }

    private Path certify() throws Exception {
        String command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
                + " -subj /CN=redis -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
        Process openssl = new ProcessBuilder(command.split(" ", 0))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(openssl.getInputStream().readAllBytes(), UTF_8);
        assertThat(openssl.waitFor()).as(output).isZero();

        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        Path trustStore = folder.resolve("trust.p12");
        try (InputStream pem = Files.newInputStream(folder.resolve("cert.pem"));
                OutputStream out = Files.newOutputStream(trustStore)) {
            trusted.setCertificateEntry(
                    "redis", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            trusted.store(out, "changeit".toCharArray());
        }
        return trustStore;
    }
}
