package dev.headgate.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IpAddressTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.7, 192.0.2.7",
        "192.0.2.7:5001, 192.0.2.7",
        "192.0.2.7:_hidden, 192.0.2.7",
        "::ffff:192.0.2.7, 192.0.2.7",
        "::ffff:192.0.2.7:5001, 192.0.2.7",
        "[::FFFF:c000:207]:80, 192.0.2.7",
        "64:ff9b::192.0.2.7, 192.0.2.7",
        "2001:db8:0:1:2:3:4:5, 2001:db8:0:1:0:0:0:0/64",
        "[2001:0DB8:0:1::9]:443, 2001:db8:0:1:0:0:0:0/64",
        "fe80::1%eth0.100, fe80:0:0:0:0:0:0:0/64",
        "[fe80::1%25eth0], fe80:0:0:0:0:0:0:0/64",
        "2001:db8:1:1:a:b:c:d:51108, 2001:db8:1:1:0:0:0:0/64",
        "1:2:3:4:5:6:7:8:9, 1:2:3:4:0:0:0:0/64",
        "2001:db8:1:1::d:51108, 2001:db8:1:1:0:0:0:0/64",
        "0:0:0:0:0:ffff:c000:207:443, 192.0.2.7",
        "1:2:3:4:5:6:7::, 1:2:3:4:0:0:0:0/64",
        "::, 0:0:0:0:0:0:0:0/64"
    })
    void everySpellingOfAClientHasOneName(String text, String name) {
        assertThat(IpAddress.parseEndpoint(text).client(64)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "unknown",
                "localhost",
                "127.1",
                "010.0.0.1",
                "1.2.3.256",
                "1.2.3.4.5",
                "1.2.3.4:",
                "1.2.3.4:x",
                "1.2.3.٤",
                ":",
                ":::",
                ":1",
                "1::2::3",
                "1::2:",
                "12345::",
                "1:2:3:4:5:6:7",
                "1:2:3:4:5:6:7:8:a",
                "1:2:3:4:5:6:7:8:9:10",
                "1:2:3:4:5:6:7:51108",
                "1:2:3:4::5:6:7:8",
                "::1.2.3",
                "[::1",
                "[::1]x",
                "[]"
            })
    void isNoAddress(String text) {
        assertThat(IpAddress.parseEndpoint(text)).isNull();
    }

    @Test
    void noiseIsEitherNoAddressOrOneThatReadsBack() {
        Random random = new Random(1);
        String alphabet = "01f:::..[]%_";
        int addresses = 0;
        for (int round = 0; round < 100_000; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(14), 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
            IpAddress address = IpAddress.parseEndpoint(text.toString());
            if (address != null) {
                addresses++;
                assertThat(IpAddress.parse(address.toString())).isEqualTo(address);
            }
        }
        assertThat(addresses).isPositive();
    }
}
