package dev.penstock.internal.format.delimited;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The dialect that a format and its settings declare, and the others that a file in that format may turn out to have. */
final class CandidateDialects {
    static final List<Character> USUAL_DELIMITERS = List.of(',', ';', '\t', '|');

    private static final String SEPARATOR_LINE = "sep=";

    private record Key(boolean csv, char delimiter, boolean returnEndsLine) {}

    private final Settings settings;
    private final boolean raw;
    private final DelimitedDialect declared;
    private final Map<Key, DelimitedDialect> made = new HashMap<>();

    CandidateDialects(Settings settings, boolean csv, boolean raw) {
        this.settings = settings;
        this.raw = raw;
        char delimiter = csv ? settings.get(FormatSettings.CSV_DELIMITER) : '\t';
        declared = of(new Key(csv, delimiter, csv && settings.get(FormatSettings.CSV_CR_ENDS_LINE)));
    }

    DelimitedDialect declared() {
        return declared;
    }

    /** If Excel's line {@code sep=;} comes next, takes it and gives the dialect that it names. */
    Optional<DelimitedDialect> takeSeparatorLine(TextCursor input) {
        int at = input.position();
        for (int i = 0; i < SEPARATOR_LINE.length(); i++) {
            if (Ascii.lowerCase(input.peekAt(at++)) != SEPARATOR_LINE.charAt(i)) {
                return Optional.empty();
            }
        }
        int delimiter = input.peekAt(at);
        int end = input.peekAt(at + 1);
        if (raw
                || (delimiter != '\t' && (delimiter < ' ' || delimiter > '~' || delimiter == '"'))
                || (end != '\n' && end != '\r' && end != TextCursor.END)) {
            return Optional.empty();
        }
        boolean loneReturn = end == '\r' && input.peekAt(at + 2) != '\n';
        input.moveTo(Math.min(input.end(), at + (end == '\r' && !loneReturn ? 3 : 2)));
        return Optional.of(of(new Key(declared.isCsv() || delimiter != '\t', (char) delimiter, loneReturn)));
    }

    /** Those that a text may be in, with the present one's delimiter first. A setting that was given is kept. */
    List<DelimitedDialect> candidates(DelimitedDialect present, byte[] bytes, int from, int to) {
        boolean returns = present.returnEndsLine
                || (!settings.isGiven(FormatSettings.CSV_CR_ENDS_LINE) && endsInLoneReturn(bytes, from, to));
        List<DelimitedDialect> candidates = new ArrayList<>();
        candidates.add(of(new Key(present.isCsv(), present.delimiter, returns)));
        if (!raw && !(declared.isCsv() && settings.isGiven(FormatSettings.CSV_DELIMITER))) {
            USUAL_DELIMITERS.stream()
                    .map(delimiter -> of(new Key(true, delimiter, returns)))
                    .filter(dialect -> !candidates.contains(dialect))
                    .forEach(candidates::add);
        }
        return candidates;
    }

    private static boolean endsInLoneReturn(byte[] bytes, int from, int to) {
        int end = Ascii.find(bytes, from, to, '\r', '\n');
        return end + 1 < to && bytes[end] == '\r' && bytes[end + 1] != '\n';
    }

    private DelimitedDialect of(Key wanted) {
        return made.computeIfAbsent(
                wanted,
                key -> key.csv()
                        ? new CsvDialect(settings, key.delimiter(), key.returnEndsLine())
                        : new TsvDialect(raw, key.returnEndsLine()));
    }
}
