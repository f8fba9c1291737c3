package dev.penstock.internal.format.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.text.NameIndex;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Matches the names of a header to columns. A column takes the name that is spelled most like its own. */
public final class HeaderMatcher {
    /** From the closest likeness to the loosest. */
    private enum MatchKind {
        EXACT,
        ANY_CASE,
        SAME_WORDS
    }

    private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

    /** An underscore at either end stays, since {@code _id} is another name than {@code id}. */
    private static final Pattern BETWEEN_WORDS = Pattern.compile("(?<=[^\\s_-])[\\s_-]++(?!$)");

    /** Numbers stay apart, since {@code q1_1} is another name than {@code q11}. */
    private static final Pattern BETWEEN_NUMBERS = Pattern.compile("(?<=[0-9])[\\s_-]++(?=[0-9])");

    private final NameIndex index;
    private final Map<String, Integer> byWords = new HashMap<>();
    private final List<MatchKind> allowed;

    /** The messages of a topic mostly share their header. */
    private List<String> lastHeader = List.of();

    private int[] lastFields = {};

    HeaderMatcher(List<InputField> fields, Settings settings) {
        index = new NameIndex(fields.stream().map(InputField::name).toList());
        for (int field = 0; field < fields.size(); field++) {
            byWords.merge(words(fields.get(field).name()), field, (first, second) -> NameIndex.ABSENT);
        }
        allowed = areExact(settings) ? List.of(MatchKind.EXACT) : List.of(MatchKind.values());
    }

    /** Whether a name must be spelled exactly as its column's. */
    public static boolean areExact(Settings settings) {
        return settings.get(FormatSettings.NAME_MATCHING).equals("match_case");
    }

    /** The field of each name, or {@link NameIndex#ABSENT}. Names that are equally like a column's all get its field. */
    public int[] match(List<String> header) {
        if (!header.equals(lastHeader)) {
            lastFields = matchAnew(header);
            lastHeader = List.copyOf(header);
        }
        return lastFields.clone();
    }

    private int[] matchAnew(List<String> header) {
        int[] fields = new int[header.size()];
        Arrays.fill(fields, NameIndex.ABSENT);
        BitSet taken = new BitSet();
        for (MatchKind likeness : allowed) {
            BitSet takenByCloser = (BitSet) taken.clone();
            for (int position = 0; position < fields.length; position++) {
                int field =
                        fields[position] == NameIndex.ABSENT ? find(header.get(position), likeness) : NameIndex.ABSENT;
                if (field != NameIndex.ABSENT && !takenByCloser.get(field)) {
                    fields[position] = field;
                    taken.set(field);
                }
            }
        }
        return fields;
    }

    private int find(String name, MatchKind likeness) {
        byte[] bytes = name.getBytes(UTF_8);
        return switch (likeness) {
            case EXACT -> index.find(bytes, 0, bytes.length);
            case ANY_CASE -> index.findInAnyCase(bytes, 0, bytes.length);
            case SAME_WORDS -> byWords.getOrDefault(words(name), NameIndex.ABSENT);
        };
    }

    private static String words(String name) {
        String trimmed = PADDING.trimFrom(Normalizer.normalize(name, Normalizer.Form.NFKC));
        String numbered = BETWEEN_NUMBERS.matcher(trimmed).replaceAll("/");
        return BETWEEN_WORDS.matcher(numbered).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
