package example

import dev.headgate.RateLimited
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.withContext
import org.springframework.context.annotation.Import
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController

/** The Kotlin controller of the WebFlux application. */
@RestController
@Import(Suspending.Behind::class)
open class Suspending(private val behind: Behind) {
    open class Behind {
        @RateLimited(limit = 1, window = "1m", key = "header:X-User")
        open suspend fun call(): String = "behind"
    }

    @GetMapping("/kotlin")
    @RateLimited(limit = 1, window = "1m", key = "header:X-User")
    open suspend fun direct(): String = withContext(Dispatchers.Default) { "direct" }

    @GetMapping("/kotlin/nested")
    open suspend fun nested(): String = withContext(Dispatchers.Default) { behind.call() }

    @GetMapping("/kotlin/flow")
    @RateLimited(limit = 1, window = "1m", key = "header:X-User")
    open fun values(): Flow<String> = flowOf("a", "b")

    @GetMapping("/kotlin/events", produces = ["text/event-stream"])
    @RateLimited(policy = "stream")
    open suspend fun events(): Flow<String> = flow {
        emit("first")
        awaitCancellation()
    }
}
