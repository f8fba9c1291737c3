package dev.penstock.internal.format.json;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.spi.SqlQuoting;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;

/**
 * The keys of one JSON object that match a column only inexactly, such as in another case. Their values are read at the
 * end of the object, because the exact key may still come and takes precedence: in <code>{"T": 1, "t": 2}</code> the
 * two are different fields.
 */
final class InexactJsonKeys {
    private final int[] valuePositions;
    private final BitSet postponed = new BitSet();
    private final BitSet repeated = new BitSet();
    private final List<String> names;

    InexactJsonKeys(JsonKeyMatcher keys) {
        names = keys.names();
        valuePositions = new int[names.size()];
    }

    void clear() {
        postponed.clear();
        repeated.clear();
    }

    boolean isEmpty() {
        return postponed.isEmpty();
    }

    /** Moves past the value of a key that has just been read. */
    void postpone(TextCursor input, int key) {
        if (postponed.get(key)) {
            repeated.set(key);
        }
        postponed.set(key);
        input.peekAfterWhitespace();
        valuePositions[key] = input.position();
        JsonSyntax.passValue(input);
    }

    /** Runs the reader at the value of each key that no exact one has beaten, and then puts the cursor back. */
    void readEach(TextCursor input, IntPredicate isGiven, IntConsumer reader) {
        int end = input.position();
        for (int key = postponed.nextSetBit(0); key >= 0; key = postponed.nextSetBit(key + 1)) {
            if (isGiven.test(key)) {
                continue;
            }
            if (repeated.get(key)) {
                throw new DataException(
                        INCORRECT_DATA,
                        "Two keys are equally like the name %s. Spell the column as the key that it should take"
                                .formatted(SqlQuoting.name(names.get(key))));
            }
            input.moveTo(valuePositions[key]);
            reader.accept(key);
            JsonSyntax.more(input, '}');
        }
        input.moveTo(end);
    }
}
