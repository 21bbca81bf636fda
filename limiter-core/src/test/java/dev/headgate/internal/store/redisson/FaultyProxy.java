package dev.headgate.internal.store.redisson;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between a client and a loopback port. Requests always get through; replies can be held back or lost. */
public final class FaultyProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private volatile int target;

    public FaultyProxy(int port) throws IOException {
        target = port;
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), target);
                sockets.addAll(List.of(client, server));
                inBackground(() -> pump(client, server, false));
                inBackground(() -> pump(server, client, true));
            }
        });
    }

    public String url() {
        return "redis://127.0.0.1:" + listener.getLocalPort();
    }

    /** New connections lead to this port, and the old ones stay where they are. */
    void pointAt(int port) {
        target = port;
    }

    public void holdReplies() {
        gate = new CompletableFuture<>();
    }

    void releaseReplies() {
        gate.complete(null);
    }

    /** Cuts every connection, and with it the replies that are held. */
    public void loseReplies() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        releaseReplies();
    }

    private void pump(Socket from, Socket to, boolean replies) throws IOException {
        try (from;
                to) {
            byte[] buffer = new byte[8_192];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                if (replies) {
                    gate.join();
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // A closed socket is how each of these threads ends.
                    }
                },
                "faulty-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        loseReplies();
    }
}
