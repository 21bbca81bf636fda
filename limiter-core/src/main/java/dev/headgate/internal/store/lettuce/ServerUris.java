package dev.headgate.internal.store.lettuce;

import io.lettuce.core.RedisURI;

/** Lettuce's URIs for single servers. They can be changed, so the application's own are only ever copied. */
final class ServerUris {
    private ServerUris() {}

    /** The host and port, or the socket's path. */
    static String nameOf(RedisURI server) {
        return server.getSocket() != null ? server.getSocket() : server.getHost() + ':' + server.getPort();
    }

    static RedisURI copyOf(RedisURI server) {
        RedisURI copy = settingsOf(server);
        if (server.getSocket() != null) {
            copy.setSocket(server.getSocket());
        } else {
            copy.setHost(server.getHost());
            copy.setPort(server.getPort());
        }
        return copy;
    }

    /** The server at {@code HOST:PORT}, reached with the credentials, TLS and database of another URI. */
    static RedisURI at(String address, RedisURI like) {
        int colon = address.lastIndexOf(':');
        RedisURI server = settingsOf(like);
        server.setHost(address.substring(0, colon));
        server.setPort(Integer.parseInt(address.substring(colon + 1)));
        return server;
    }

    private static RedisURI settingsOf(RedisURI like) {
        RedisURI server = new RedisURI();
        server.applySsl(like);
        server.applyAuthentication(like);
        server.setDatabase(like.getDatabase());
        if (like.getClientName() != null) {
            server.setClientName(like.getClientName());
        }
        return server;
    }
}
