package dev.penstock.internal.ingest.config;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_COMPILE_REGEXP;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.util.function.Predicate;

/** An element of {@code kafka_topic_list}: a topic's name, or a regular expression that starts with {@code ^}. */
public final class TopicPattern {
    private static final int MAXIMUM_LENGTH = 1000;

    private TopicPattern() {}

    public static boolean isPattern(String element) {
        return element.startsWith("^");
    }

    /** As in librdkafka, an expression need not reach the end of the name. */
    public static Predicate<String> matcher(String element) {
        if (!isPattern(element)) {
            return element::equals;
        }
        // A counted repeat is compiled as that many copies, and macros take the braces anyway.
        if (element.length() > MAXIMUM_LENGTH || element.contains("{")) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A topic pattern has at most " + MAXIMUM_LENGTH + " characters, and no braces");
        }
        try {
            Pattern pattern = Pattern.compile(element);
            return topic -> pattern.matcher(topic).find();
        } catch (PatternSyntaxException e) {
            throw new PenstockException(
                    CANNOT_COMPILE_REGEXP,
                    "The topic pattern " + SqlQuoting.string(element) + " is not valid: " + e.getDescription(),
                    e);
        }
    }
}
