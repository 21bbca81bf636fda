package dev.headgate.sample.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.header;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.headgate.ManualTimeSource;
import dev.headgate.servlet.RefusalWriter;
import dev.headgate.spring.test.AutoConfigureHeadgate;
import java.io.File;
import java.time.Duration;
import java.util.List;
import org.hamcrest.Matchers;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest(Orders.class)
@Import({Security.class, SignIn.class})
@AutoConfigureHeadgate
class OrdersTest {
    @TestConfiguration
    static class Beans {

        @Bean
        RefusalWriter refusals() {
            return (request, response, refused) -> response.getWriter().print("slow down");
        }
    }

    @Test
    void theStarterBringsNoRedissonNettyOrAspectJ() {
        assertThat(List.of(System.getProperty("java.class.path").split(File.pathSeparator)))
                .map(jar -> new File(jar).getName())
                .anyMatch(name -> name.startsWith("caffeine"))
                .noneMatch(name -> name.matches("(redisson|netty|aspectj).*"));
    }

    @RepeatedTest(2)
    void theFourthLookAtAnOrderWaits(@Autowired MockMvc mvc, @Autowired ManualTimeSource time) throws Exception {
        for (int left = 2; left >= 0; left--) {
            mvc.perform(get("/orders/7"))
                    .andExpect(header().longValue("X-RateLimit-Remaining", left))
                    .andExpect(header().string("RateLimit-Policy", Matchers.containsString("\"everything\";q=100")));
        }
        mvc.perform(get("/orders/7"))
                .andExpect(status().isTooManyRequests())
                .andExpect(header().longValue("Retry-After", 20))
                .andExpect(content().string("slow down"));
        time.advance(Duration.ofSeconds(20));
        mvc.perform(get("/orders/7")).andExpect(content().string("order 7"));
    }
}
