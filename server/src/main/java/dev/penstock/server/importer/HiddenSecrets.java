package dev.penstock.server.importer;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the values that ClickHouse shows as {@code [HIDDEN]} back into statements, and keeps them out of messages. */
public final class HiddenSecrets {
    private static final Pattern TOKEN =
            Pattern.compile("(?s)'(?:[^'\\\\]++|\\\\.)*+'|`((?:[^`\\\\]++|\\\\.)*+)`|([\\w.]++)");

    /** Where the values come from. */
    public interface Provider {
        /** The value for a name such as {@code shop.queue.kafka_sasl_password}. */
        Optional<String> find(String name) throws IOException;
    }

    private final Provider provider;
    private final Set<String> given = new HashSet<>();

    HiddenSecrets(Provider provider) {
        this.provider = provider;
    }

    /** A value is named after its owner and the word before it. From the second use of a word on, a number follows. */
    String fill(String owner, String statement) throws IOException {
        StringBuilder filled = new StringBuilder();
        Map<String, Integer> uses = new HashMap<>();
        List<String> missing = new ArrayList<>();
        String word = "";
        Matcher token = TOKEN.matcher(statement);
        while (token.find()) {
            if (!token.group().startsWith("'")) {
                word = Objects.requireNonNullElse(token.group(1), token.group(2));
            } else if (token.group().contains(SecretMasking.HIDDEN)) {
                int use = uses.merge(word, 1, Integer::sum);
                String name = owner + "." + word + (use == 1 ? "" : "." + use);
                Optional<String> value = provider.find(name);
                value.ifPresentOrElse(given::add, () -> missing.add(name));
                token.appendReplacement(
                        filled,
                        Matcher.quoteReplacement(
                                token.group().replace(SecretMasking.HIDDEN, escaped(value.orElse("")))));
            }
        }
        if (!missing.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "ClickHouse hides " + String.join(", ", missing)
                            + ". Run on a terminal to be asked, or give a file with --secrets");
        }
        return token.appendTail(filled).toString();
    }

    /** The message without any value that was given. */
    String hideIn(String message) {
        String shown = message;
        // The longest go first, since one value may be a part of another.
        for (String value : given.stream()
                .filter(value -> !value.isEmpty())
                .sorted(Comparator.comparing(String::length).reversed())
                .toList()) {
            shown = shown.replace(escaped(value), SecretMasking.HIDDEN).replace(value, SecretMasking.HIDDEN);
        }
        return shown;
    }

    private static String escaped(String value) {
        String quoted = SqlQuoting.string(value);
        return quoted.substring(1, quoted.length() - 1);
    }
}
