package dev.headgate.internal.store.lettuce;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ByteArrayOutput;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.List;

/** Every command that Headgate sends through Lettuce. Each is the future of its own reply, and is sent once. */
final class Commands {
    private static final ByteArrayCodec CODEC = ByteArrayCodec.INSTANCE;

    private Commands() {}

    /** EVAL takes the script, and EVALSHA its digest. */
    static AsyncCommand<byte[], byte[], byte[]> script(
            CommandType type, String script, List<String> keys, byte[] argument) {
        CommandArgs<byte[], byte[]> arguments = arguments().add(script).add(keys.size());
        keys.forEach(arguments::add);
        return command(type, new ByteArrayOutput<>(CODEC), arguments.add(argument));
    }

    static AsyncCommand<byte[], byte[], String> asking() {
        return command(CommandType.ASKING, new StatusOutput<>(CODEC), arguments());
    }

    static AsyncCommand<byte[], byte[], String> ping() {
        return command(CommandType.PING, new StatusOutput<>(CODEC), arguments());
    }

    static AsyncCommand<byte[], byte[], byte[]> clusterNodes() {
        return command(
                CommandType.CLUSTER, new ByteArrayOutput<>(CODEC), arguments().add("NODES"));
    }

    static AsyncCommand<byte[], byte[], List<byte[]>> sentinelMaster(String name) {
        return command(
                CommandType.SENTINEL,
                new ValueListOutput<>(CODEC),
                arguments().add("get-master-addr-by-name").add(name));
    }

    private static CommandArgs<byte[], byte[]> arguments() {
        return new CommandArgs<>(CODEC);
    }

    private static <T> AsyncCommand<byte[], byte[], T> command(
            CommandType type, CommandOutput<byte[], byte[], T> output, CommandArgs<byte[], byte[]> arguments) {
        return new AsyncCommand<>(new Command<>(type, output, arguments));
    }
}
