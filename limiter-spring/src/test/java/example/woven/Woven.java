package example.woven;

import static example.Contexts.granted;

import dev.headgate.Cost;
import dev.headgate.Permit;
import dev.headgate.RateLimited;
import example.Contexts;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/** Prints how many calls pass a limit of 4 when a bean is both woven and behind a proxy. */
public final class Woven {
    private Woven() {}

    static class Methods {
        @RateLimited(limit = 4, window = "day", key = "arg:id")
        public void direct(int id) {}

        @RateLimited(limit = 4, window = "day")
        public CompletableFuture<String> stage() {
            return CompletableFuture.completedFuture("");
        }

        @RateLimited(limit = 4, window = "day")
        public Mono<String> mono() {
            return Mono.just("");
        }

        public void viaThis() {
            direct(2);
        }

        public void viaPrivate() {
            hidden();
        }

        @RateLimited(limit = 4, window = "day")
        private void hidden() {}

        @RateLimited(limit = 4, window = "day")
        public void recurse(int more) {
            if (more > 0) {
                recurse(more - 1);
            }
        }

        @RateLimited(limit = 4, window = "day")
        public void costTwo() {
            Permit.current().settle(Cost.of("requests", 2));
        }
    }

    @RateLimited(limit = 4, window = "day")
    static class Type {
        public void call() {}
    }

    @RateLimited(limit = 4, window = "day")
    public interface Api {
        void call();
    }

    static class Service implements Api {
        @Override
        public void call() {}
    }

    static final class Final {
        @RateLimited(limit = 4, window = "day")
        public void call() {}
    }

    public static void main(String[] args) {
        try (var context = Contexts.with(Methods.class, Type.class, Service.class, Final.class)) {
            Methods methods = context.getBean(Methods.class);
            System.out.printf(
                    "method %d, type %d, interface %d, stage %d, this %d, private %d, recursion %d, settled %d, final %d, mono %d%n",
                    granted(() -> methods.direct(1)),
                    granted(context.getBean(Type.class)::call),
                    granted(context.getBean(Api.class)::call),
                    granted(() -> methods.stage().join()),
                    granted(methods::viaThis),
                    granted(methods::viaPrivate),
                    granted(() -> methods.recurse(1)),
                    granted(methods::costTwo),
                    granted(context.getBean(Final.class)::call),
                    granted(methods.mono()::block));
        }
    }
}
