package dev.headgate.sample.boot;

import dev.headgate.Cost;
import dev.headgate.GateBusyException;
import dev.headgate.Permit;
import dev.headgate.RateLimited;
import java.security.Principal;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Streams the model's answer. The customer's {@code maxTokens} are reserved, and what was really used is charged. */
@RestController
class Chat {
    record Question(String text, int maxTokens) {}

    private final ModelClient model;

    Chat(ModelClient model) {

        this.model = model;
    }

    @PostMapping("/chat")
    @RateLimited(policy = "chat")
    public ResponseEntity<StreamingResponseBody> ask(@RequestBody Question question, Principal user) {
        Permit customer = Permit.current();

        return ResponseEntity.ok().contentType(MediaType.TEXT_PLAIN).body(out -> {
            AtomicLong tokens = new AtomicLong();
            try {
                model.stream(question, user.getName(), out, tokens);
            } finally {
                customer.settle(Cost.of("tokens", tokens.get()));
            }
        });
    }

    @ExceptionHandler(GateBusyException.class)
    ResponseEntity<String> busy() {
        return ResponseEntity.status(HttpStatus.SERVICE_UNAVAILABLE).body("The model is busy. Try again soon.\n");
    }
}
