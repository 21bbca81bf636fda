package dev.headgate.sample.boot;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Stands in for an LLM, so that the sample needs no key. It says the question back, a word a line. */
@RestController
class FakeModel {
    @PostMapping("/model")
    String complete(@RequestBody Chat.Question question) {
        return Stream.of(("You asked: " + question.text()).split("\\s+"))
                .limit(question.maxTokens())
                .collect(Collectors.joining("\n"));
    }
}
