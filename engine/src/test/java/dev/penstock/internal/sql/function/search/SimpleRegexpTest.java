package dev.penstock.internal.sql.function.search;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SimpleRegexpTest {
    private static final List<String> ATOMS =
            List.of("a", "b", "1", " ", "\\.", "\\d", "\\w", "\\s", "[ab]", "[b-z1]", "[\\d.-]", ".", "[^a]", "a|b");
    private static final List<String> REPEATS = List.of("", "", "", "+", "+", "*", "?", "{2}", "{1,2}", "{2,}", "+?");

    @Test
    void itFindsWhatRe2Finds() {
        Random random = new Random(1);
        int simple = 0;
        for (int round = 0; round < 2000; round++) {
            String source = expression(random, 1 + random.nextInt(4));
            Optional<SimpleRegexp> regexp = SimpleRegexp.of(source);
            if (regexp.isPresent()) {
                simple++;
                compare(regexp.get().newMatch(), Pattern.compile(source), random);
            }
        }
        assertThat(simple).isGreaterThan(300);
    }

    @Test
    void itLeavesWhatCouldTakeQuadraticTime() {
        assertThat(SimpleRegexp.of("a\\w+;")).isEmpty();
        assertThat(SimpleRegexp.of("(\\w+)@(\\w+)\\.com")).isPresent();
    }

    private static String expression(Random random, int atoms) {
        if (atoms == 0) {
            return "";
        }
        String first = ATOMS.get(random.nextInt(ATOMS.size())) + REPEATS.get(random.nextInt(REPEATS.size()));
        return List.of("%s%s", "(%s)%s", "(%s%s)")
                .get(random.nextInt(3))
                .formatted(first, expression(random, atoms - 1));
    }

    private static void compare(SimpleRegexp.Match match, Pattern pattern, Random random) {
        for (int round = 0; round < 10; round++) {
            String text = random.ints(20, 0, 8)
                    .mapToObj(i -> "aab11 .-".substring(i, i + 1))
                    .collect(Collectors.joining());
            Matcher expected = pattern.matcher(text);
            List<Integer> wanted = new ArrayList<>();
            while (expected.find()) {
                for (int group = 0; group <= pattern.groupCount(); group++) {
                    wanted.addAll(List.of(expected.start(group), expected.end(group)));
                }
            }
            List<Integer> found = new ArrayList<>();
            for (int at = 0; match.find(text.getBytes(US_ASCII), at, text.length()); at = match.end(0)) {
                for (int group = 0; group <= pattern.groupCount(); group++) {
                    found.addAll(List.of(match.start(group), match.end(group)));
                }
            }
            assertThat(found).as("%s in '%s'", pattern, text).isEqualTo(wanted);
        }
    }
}
