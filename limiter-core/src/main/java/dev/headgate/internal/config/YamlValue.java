package dev.headgate.internal.config;

import static dev.headgate.internal.api.Bridge.API;

import dev.headgate.RulesException;
import dev.headgate.internal.text.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * A value in the rules file that knows where it stands, so that whatever goes wrong while it is read becomes a {@link
 * RulesException} with the file, the line and the path of keys.
 *
 * <p>Every scalar is text. YAML's own idea of numbers and booleans is not used, so {@code 010} and {@code no} stay what
 * was typed. Nothing here puts a value into a message, since it may be a password.
 */
public final class YamlValue {

    private static final String MERGE = "<<";
    private static final String CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab";
    private static final Pattern ROUTE = Pattern.compile("([A-Za-z]+ +)?/");
    private static final Pattern BETWEEN_ROUTES = Pattern.compile(",(?=\\s|/|[A-Za-z]+ /)");
    private static final Pattern BETWEEN_ITEMS = Pattern.compile(",");
    private static final Pattern SAFE_KEY = Pattern.compile("[^:@=?]*");

    private final String file;
    private final Placeholders placeholders;
    private final Node node;
    private final String path;
    private final int keyLine;
    private final @Nullable YamlValue beneath;

    YamlValue(String file, Placeholders placeholders, Node root) {
        this(file, placeholders, root, "", YamlNodes.line(root.getStartMark()), null);
    }

    private YamlValue(
            String file, Placeholders placeholders, Node node, String path, int keyLine, @Nullable YamlValue beneath) {
        this.file = file;
        this.placeholders = placeholders;
        this.node = node;
        this.path = path;
        this.keyLine = keyLine;
        this.beneath = beneath;
    }

    /** This value in place of another. If both are maps, the other's entries show through. */
    YamlValue over(YamlValue other) {
        return isMap() && other.isMap() ? new YamlValue(file, placeholders, node, path, keyLine, other) : this;
    }

    /** What messages call the file or the settings that this is part of. */
    String origin() {
        return file;
    }

    boolean isNull() {
        return YamlNodes.isNull(node);
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    /** Whether there is no value, or only one that expands to nothing. */
    boolean isBlank() {
        return node instanceof ScalarNode scalar && expand(scalar).isEmpty();
    }

    /** Whether the value is one variable that is not set, which reading it would refuse. */
    boolean isUnset() {
        return node instanceof ScalarNode scalar && placeholders.isUnset(scalar.getValue());
    }

    /** Reads the text, which must not be blank. */
    <T> T parse(Function<String, T> parser) {
        String text = text();
        return attempt(() -> parser.apply(text));
    }

    /** Reads the name of a constant. */
    <E extends Enum<E>> E choice(Class<E> type, String what) {
        return parse(text -> Spelling.constant(type, what, text));
    }

    /** Hands the text, which must not be blank, to a builder. */
    void into(Consumer<String> builder) {
        String text = text();
        check(() -> builder.accept(text));
    }

    /** The items of a list. Any other value is its own only item. */
    List<YamlValue> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream().map(item -> child(item, path, item)).toList()
                : List.of(this);
    }

    /** Hands over each item of a list, or of one value that has its items between commas. A blank value has none. */
    void eachInto(Consumer<String> builder) {
        if (isList()) {
            items().forEach(item -> item.into(builder));
        } else if (!isBlank()) {
            into(text -> Arrays.stream(
                            (ROUTE.matcher(text).lookingAt() ? BETWEEN_ROUTES : BETWEEN_ITEMS).split(text, -1))
                    .map(String::strip)
                    .forEach(builder));
        }
    }

    /** Runs a step that this value is to blame for if it throws {@link IllegalArgumentException}. */
    <T> T attempt(Supplier<T> step) {
        try {
            return step.get();
        } catch (RulesException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    void check(Runnable step) {
        attempt(() -> {
            step.run();
            return this;
        });
    }

    /** A fault in this value. */
    RulesException error(String problem) {
        boolean written = node instanceof ScalarNode && !YamlNodes.isNull(node);
        return API.rulesException(file, written ? YamlNodes.line(node.getStartMark()) : keyLine, path, problem);
    }

    /** A fault in the key that this value stands under. */
    RulesException keyError(String problem) {
        return API.rulesException(file, keyLine, path, problem);
    }

    /** A fault in one of this map's entries, whose key is left out of the message. */
    RulesException errorAt(YamlValue entry, String problem) {
        return API.rulesException(file, entry.keyLine, path, problem);
    }

    private String text() {
        if (!(node instanceof ScalarNode scalar)) {
            throw error(
                    isMap()
                            ? "expected one value but found keys; put a value that has \": \" or braces in quotes"
                            : "expected one value but found a list; put a value that has brackets in quotes");
        }
        String text = expand(scalar);
        if (text.isEmpty()) {
            throw error("the value is missing");
        }
        if (CURLY_QUOTES.indexOf(text.charAt(0)) >= 0) {
            throw error("the value is in curly quotes, which YAML does not know; use \" or '");
        }
        return text;
    }

    private String expand(ScalarNode scalar) {
        return YamlNodes.isNull(scalar)
                ? ""
                : attempt(() -> placeholders.expand(scalar.getValue()).strip());
    }

    /** The entries of a map in the order of the file, with merge keys applied. No value at all is an empty map. */
    Map<String, YamlValue> entries(String example) {
        return entries(example, false);
    }

    /** The entries of a map whose keys are any text, may come from variables, and are kept out of messages. */
    Map<String, YamlValue> secretEntries(String example) {
        return entries(example, true);
    }

    private Map<String, YamlValue> entries(String example, boolean secret) {
        Map<String, YamlValue> own = ownEntries(example, secret);
        return beneath == null ? own : merge(beneath.entries(example, secret), own, secret);
    }

    /** The entries of both maps. A key that both have keeps its lower spelling, since that may name counters. */
    private static Map<String, YamlValue> merge(
            Map<String, YamlValue> lower, Map<String, YamlValue> upper, boolean exact) {
        Map<String, String> spellings = new HashMap<>();
        lower.keySet().forEach(key -> spellings.put(Spelling.fold(key), key));
        Map<String, YamlValue> all = new LinkedHashMap<>(lower);
        upper.forEach((key, value) -> all.merge(
                exact || lower.containsKey(key) ? key : spellings.getOrDefault(Spelling.fold(key), key),
                value,
                (beneath, above) -> above.over(beneath)));
        return all;
    }

    private Map<String, YamlValue> ownEntries(String example, boolean secret) {
        if (YamlNodes.isNull(node)) {
            return Map.of();
        }
        if (!(node instanceof MappingNode map)) {
            throw error("expected keys, such as \"" + example + "\" with a space after the colon, but found "
                    + (isList() ? "a list" : "one value"));
        }
        Map<String, YamlValue> own = new LinkedHashMap<>();
        for (NodeTuple entry : rejoinNumbers(map.getValue())) {
            String key = key(entry, map, secret);
            YamlValue value =
                    child(entry.getValueNode(), secret || key.equals(MERGE) ? path : pathTo(key), entry.getKeyNode());
            YamlValue first = own.putIfAbsent(key, value);
            if (first != null) {
                throw value.keyError((secret ? "a key" : Spelling.quote(key)) + " is given twice, here and on line "
                        + first.keyLine);
            }
        }
        YamlValue merge = own.remove(MERGE);
        if (merge == null) {
            return own;
        }
        Map<String, YamlValue> all = new LinkedHashMap<>();
        for (Node source : merge.node instanceof SequenceNode list ? list.getValue() : List.of(merge.node)) {
            if (!(source instanceof MappingNode)) {
                throw merge.keyError("\"<<\" merges maps, as in \"<<: *defaults\"");
            }
            child(source, path, source).entries(example, secret).forEach(all::putIfAbsent);
        }
        all.putAll(own);
        return all;
    }

    private String key(NodeTuple entry, MappingNode map, boolean secret) {
        YamlValue at = child(entry.getKeyNode(), path, entry.getKeyNode());
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
            throw at.error("a key must be a name; put a value that has braces or brackets in quotes");
        }
        // Either could be a piece of a URL that was cut at a comma or lost its key, so neither is shown.
        if (hasNoColon(entry) && map.getFlowStyle() == FlowStyle.FLOW) {
            throw at.error("an entry in { } is not \"key: value\"; write a space after the colon, and put a value that"
                    + " has a comma or braces in quotes");
        }
        if (secret) {
            return at.text();
        }
        if (!SAFE_KEY.matcher(key.getValue()).matches()) {
            throw at.error("a key cannot hold any of : @ = ?; write \"key: value\", with a space after the colon");
        }
        return key.getValue();
    }

    /** Inside braces YAML reads {@code limit: 10,000/day} as {@code limit: 10} and a key {@code 000/day}. */
    private static List<NodeTuple> rejoinNumbers(List<NodeTuple> entries) {
        List<NodeTuple> joined = new ArrayList<>();
        for (NodeTuple entry : entries) {
            int last = joined.size() - 1;
            if (last >= 0
                    && hasNoColon(entry)
                    && joined.get(last).getValueNode() instanceof ScalarNode head
                    && entry.getKeyNode() instanceof ScalarNode tail
                    && isOneNumber(head, tail)) {
                String text = head.getValue() + "," + tail.getValue();
                Node whole = new ScalarNode(
                        head.getTag(), true, text, head.getScalarStyle(), head.getStartMark(), tail.getEndMark());
                joined.set(last, new NodeTuple(joined.get(last).getKeyNode(), whole));
            } else {
                joined.add(entry);
            }
        }
        return joined;
    }

    private static boolean isOneNumber(ScalarNode head, ScalarNode tail) {
        return head.isPlain()
                && tail.isPlain()
                && head.getValue().length() < 200
                && head.getValue().matches(".*\\d")
                && tail.getValue().matches("\\d.*")
                && index(head.getEndMark()) + 1 == index(tail.getStartMark());
    }

    /** The parser puts a missing value where the next token starts, and one after a colon where the colon ends. */
    private static boolean hasNoColon(NodeTuple entry) {
        if (!(entry.getValueNode() instanceof ScalarNode value)
                || !value.isPlain()
                || !value.getValue().isEmpty()) {
            return false;
        }
        return value.getStartMark()
                .map(mark -> mark.getPointer() == 0 || mark.getBuffer()[mark.getPointer() - 1] != ':')
                .orElse(false);
    }

    private static int index(Optional<Mark> mark) {
        return mark.map(Mark::getIndex).orElse(-1);
    }

    private String pathTo(String key) {
        String shown = key.length() > 100 ? key.substring(0, 100) + "..." : key;
        return path.isEmpty() ? shown : path + "." + shown;
    }

    private YamlValue child(Node value, String childPath, Node key) {
        return new YamlValue(file, placeholders, value, childPath, YamlNodes.line(key.getStartMark()), null);
    }
}
