package example

import dev.headgate.Cost
import dev.headgate.Permit
import dev.headgate.RateLimited
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.withContext
import reactor.core.publisher.Mono

/** Limited Kotlin functions. */
open class Chats {
    @RateLimited(policy = "slot")
    open suspend fun hold(user: String, work: Mono<String>): String = work.awaitSingle()

    @RateLimited(policy = "daily")
    open suspend fun nothing(user: String) {
        repeat(3) { withContext(Dispatchers.Default) {} }
    }

    @RateLimited(policy = "chat")
    open suspend fun chat(user: String, estimate: Long, tokensUsed: Mono<Long>) {
        val tokens = tokensUsed.awaitSingle()
        Permit.current().settle(Cost.of("tokens", tokens))
    }

    @RateLimited(policy = "chat")
    open fun stream(user: String, estimate: Long): Flow<String?> = flow {
        emit(null)
        withContext(Dispatchers.Default) { Permit.current().settle(Cost.of("tokens", 7)) }
        emit(currentCoroutineContext()[CoroutineName]?.name)
    }
}

/** Calls them from coroutines, for a test in Java. Cancelling a result cancels its coroutine. */
class ChatCalls(private val chats: Chats) {
    fun hold(work: Mono<String>) = mono(Dispatchers.Unconfined) { chats.hold("ann", work) }

    fun nothing() = mono { chats.nothing("ann") }

    fun chat(tokensUsed: Mono<Long>) = mono { chats.chat("ann", 500, tokensUsed) }

    fun stream() = mono(CoroutineName("collector")) { chats.stream("ann", 500).toList() }
}
