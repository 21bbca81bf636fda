package dev.headgate.spring;

import dev.headgate.internal.observe.Console;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Hands the {@code headgate.*} properties to the rules reader: one tree for each property source, the weakest first.
 *
 * <p>Boot's binder is not used. It would pass over misspelt keys, drop characters from customers' keys, and need a
 * second description of the rules.
 */
final class RuleProperties {
    private static final Pattern ELEMENT = Pattern.compile("\\[([^]]*)]|([^.\\[]+)");
    private static final Pattern INDEX = Pattern.compile("[0-9]{1,9}");
    private static final int MAX_ELEMENTS = 16;

    /** The starter's own properties, which are not rules. */
    private static final Pattern OWN =
            Pattern.compile("(?i)enabled|config|filter|admin|use[-_]?redisson[-_]?bean|use[-_]?spring[-_]?redis");

    /** The maps whose keys an application chooses, and which may therefore be numbers. */
    private static final Set<String> NAMED = Set.of("policies", "limits", "plans", "customers");

    /**
     * The environment and the system properties are shared with other programs, so only names in a section of the rules
     * are ours. Kubernetes sets the ones that are left out here if a service is named {@code headgate-redis}.
     */
    private static final Pattern IN_A_SECTION = Pattern.compile(
            "headgate\\.(?!redis\\.(port|service)\\b)(redis|local|zone|http|alerts|policies)([.\\[].*)?");

    private final ConfigurableEnvironment environment;

    /** A key with a value, or with keys under it. */
    private static final class Branch {
        final Map<String, Branch> children = new LinkedHashMap<>();
        String text = "";
    }

    RuleProperties(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    List<Console.Layer> layers() {
        List<Console.Layer> layers = new ArrayList<>();
        List<PropertySource<?>> sources = new ArrayList<>();
        environment.getPropertySources().forEach(sources::add);
        Collections.reverse(sources);
        for (PropertySource<?> source : sources) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                add(listed, layers);
            }
        }
        return layers;
    }

    private void add(EnumerablePropertySource<?> source, List<Console.Layer> layers) {
        Branch root = new Branch();
        String label = source.getName();
        for (String name : source.getPropertyNames()) {
            List<String> path = path(source, name);
            if (!path.isEmpty() && !OWN.matcher(path.get(0)).matches()) {
                Branch branch = root;
                for (String key : path) {
                    branch = branch.children.computeIfAbsent(key, unused -> new Branch());
                }
                branch.text = environment.getProperty(name, "");
                if (OriginLookup.getOrigin(source, name) instanceof TextResourceOrigin origin
                        && origin.getResource() != null
                        && origin.getResource().getFilename() != null) {
                    label = origin.getResource().getFilename();
                }
            }
        }
        if (!root.children.isEmpty()) {
            layers.add(new Console.Layer(label, map(root)));
        }
    }

    /** The keys after {@code headgate}, or none if the property is someone else's. */
    private static List<String> path(PropertySource<?> source, String name) {
        boolean variable = source instanceof SystemEnvironmentPropertySource;
        String dotted = variable ? name.toLowerCase(Locale.ROOT).replace('_', '.') : name;
        boolean shared =
                variable || source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        if (!dotted.startsWith("headgate.")
                || (shared && !IN_A_SECTION.matcher(dotted).matches())) {
            return List.of();
        }
        List<String> path = ELEMENT.matcher(dotted)
                .results()
                .skip(1)
                .map(element -> element.group(element.group(1) != null ? 1 : 2))
                .toList();
        if (path.size() > MAX_ELEMENTS) {
            throw new IllegalArgumentException(
                    "a property under headgate." + path.get(0) + " has more than " + MAX_ELEMENTS + " parts");
        }
        return path;
    }

    private static Map<String, Object> map(Branch branch) {
        Map<String, Object> map = new LinkedHashMap<>();
        branch.children.forEach((key, child) -> map.put(key, value(key, child)));
        return map;
    }

    private static Object value(String key, Branch branch) {
        if (branch.children.isEmpty()) {
            return leaf(key, branch.text);
        }
        if (!branch.text.isEmpty()) {
            throw new IllegalArgumentException("a headgate property has both a value and keys under it, such as \""
                    + branch.children.keySet().iterator().next() + "\"; a limit's value then goes under \"allow\"");
        }
        if (NAMED.contains(key) || !branch.children.keySet().stream().allMatch(INDEX.asMatchPredicate())) {
            return map(branch);
        }
        return branch.children.entrySet().stream()
                .sorted(Comparator.comparingInt(item -> Integer.parseInt(item.getKey())))
                .map(item -> value(item.getKey(), item.getValue()))
                .toList();
    }

    /** Boot turns YAML's {@code []} into empty text, and a properties file has no brackets of its own. */
    private static Object leaf(String key, String text) {
        if (text.equals("[]") || (text.isEmpty() && key.equals("headers"))) {
            return List.of();
        }
        return text.equals("{}") ? Map.of() : text;
    }
}
