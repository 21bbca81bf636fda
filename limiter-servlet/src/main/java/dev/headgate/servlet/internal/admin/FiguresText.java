package dev.headgate.servlet.internal.admin;

import dev.headgate.internal.fleet.CallerName;
import dev.headgate.servlet.internal.admin.Figures.CallerRow;
import dev.headgate.servlet.internal.admin.Figures.PolicyFigures;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A node's figures as Redis holds them: the format's number, a colon, and the base64 of a compressed stream. */
final class FiguresText {
    private static final String FORMAT = "1:";
    private static final int RESULTS = 4;

    private FiguresText() {}

    static String write(Figures figures) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
            out.writeShort(figures.policies().size());
            for (Map.Entry<String, PolicyFigures> policy : figures.policies().entrySet()) {
                out.writeUTF(policy.getKey());
                out.writeLong(policy.getValue().inFlight());
                out.writeLong(policy.getValue().queued());
                for (List<Long> column : policy.getValue().calls()) {
                    for (long calls : column) {
                        out.writeInt((int) Math.min(Integer.MAX_VALUE, calls));
                    }
                }
            }
            write(figures.heaviest(), out);
            write(figures.mostRefused(), out);
            out.writeShort(figures.waiting().size());
            for (WaitingRow row : figures.waiting()) {
                write(row, out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return FORMAT + Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static void write(List<CallerRow> rows, DataOutputStream out) throws IOException {
        out.writeShort(rows.size());
        for (CallerRow row : rows) {
            write(row.caller(), out);
            out.writeUTF(Objects.requireNonNullElse(row.limit(), ""));
            out.writeLong(row.calls());
            out.writeLong(row.refused());
        }
    }

    private static void write(WaitingRow row, DataOutputStream out) throws IOException {
        CallerName tenant = row.tenant();
        write(row.caller(), out);
        out.writeUTF(row.priority());
        out.writeBoolean(tenant != null);
        if (tenant != null) {
            write(tenant, out);
        }
        out.writeLong(row.calls());
        out.writeLong(row.longestMillis());
    }

    private static void write(CallerName caller, DataOutputStream out) throws IOException {
        for (String text : List.of(caller.id(), caller.policy(), caller.source(), caller.label())) {
            out.writeUTF(text);
        }
    }

    /** Null if there are none, or they are in a format that this version does not know. */
    static @Nullable Figures read(String text) {
        if (!text.startsWith(FORMAT)) {
            return null;
        }
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text.substring(FORMAT.length()))))))) {
            Map<String, PolicyFigures> policies = new TreeMap<>();
            for (int left = in.readShort(); left > 0; left--) {
                String name = in.readUTF();
                long inFlight = in.readLong();
                long queued = in.readLong();
                policies.put(name, new PolicyFigures(readCalls(in), inFlight, queued));
            }
            return new Figures(policies, readCallers(in), readCallers(in), readWaiting(in));
        } catch (IOException | IllegalArgumentException unreadable) {
            return null;
        }
    }

    private static List<List<Long>> readCalls(DataInputStream in) throws IOException {
        List<List<Long>> calls = new ArrayList<>();
        while (calls.size() < RESULTS) {
            List<Long> column = new ArrayList<>();
            while (column.size() < TimeSeries.STEPS) {
                column.add((long) in.readInt());
            }
            calls.add(column);
        }
        return calls;
    }

    private static List<CallerRow> readCallers(DataInputStream in) throws IOException {
        List<CallerRow> rows = new ArrayList<>();
        for (int left = in.readShort(); left > 0; left--) {
            CallerName caller = readName(in);
            String limit = in.readUTF();
            rows.add(new CallerRow(caller, in.readLong(), in.readLong(), limit.isEmpty() ? null : limit));
        }
        return rows;
    }

    private static List<WaitingRow> readWaiting(DataInputStream in) throws IOException {
        List<WaitingRow> rows = new ArrayList<>();
        for (int left = in.readShort(); left > 0; left--) {
            rows.add(new WaitingRow(
                    readName(in), in.readUTF(), in.readBoolean() ? readName(in) : null, in.readLong(), in.readLong()));
        }
        return rows;
    }

    private static CallerName readName(DataInputStream in) throws IOException {
        return new CallerName(in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF());
    }
}
