package dev.penstock.internal.sql.function.search;

import dev.penstock.internal.sql.function.string.StringTerms;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A regular expression that needs no backtracking, such as {@code user (\d+)}: ASCII characters and classes of them, each of
 * which may repeat, in groups that do not. It matches raw bytes in linear time, and never
 * matches empty text.
 */
final class SimpleRegexp {
    private static final int UNBOUNDED = Integer.MAX_VALUE;
    private static final int LONGEST_SOURCE = 200;

    private static final Pattern TOKEN = Pattern.compile("""
            (?<open>\\((?!\\?)) | (?<close>\\))
            | (?<atom> [\\x20-\\x7E&&[^\\\\|()^$.\\[\\]?*+{}]] | \\\\[dws\\p{Punct}]
                | \\[(?!\\^)(?:[\\x20-\\x7E&&[^\\\\\\[\\]]]|\\\\[dws\\p{Punct}])++] )
              (?: (?<repeat>[?*+]) | \\{(?<least>0|[1-9]\\d?)(?<comma>,(?<most>[1-9]\\d?)?)?} )?
            """, Pattern.COMMENTS);

    /** A class of bytes, and how many of them in a row it takes. */
    private static final class Atom {
        private final boolean[] members;
        private final int least;
        private final int most;

        Atom(Matcher token) {
            String text = token.group("atom");
            Predicate<String> matches =
                    text.length() == 1 ? text::equals : com.google.re2j.Pattern.compile(text)::matches;
            members = StringTerms.byteSet(unit -> unit < 0x80 && matches.test(Character.toString(unit)));
            String repeat = Objects.requireNonNullElse(token.group("repeat"), "");
            if (token.group("least") == null) {
                least = repeat.equals("?") || repeat.equals("*") ? 0 : 1;
                most = repeat.equals("+") || repeat.equals("*") ? UNBOUNDED : 1;
            } else {
                least = Integer.parseInt(token.group("least"));
                most = token.group("most") != null
                        ? Integer.parseInt(token.group("most"))
                        : token.group("comma") == null ? least : UNBOUNDED;
            }
        }

        boolean overlaps(Atom other) {
            return IntStream.range(0, members.length).anyMatch(unit -> members[unit] && other.members[unit]);
        }
    }

    private final Atom[] atoms;

    /** For each group, the index of its first atom, and that of the atom after it. Group 0 is the whole match. */
    private final int[][] groups;

    private SimpleRegexp(List<Atom> atoms, List<int[]> groups) {
        this.atoms = atoms.toArray(Atom[]::new);
        this.groups = groups.toArray(int[][]::new);
    }

    /** Empty if the expression, which must be valid, is not of this kind. */
    static Optional<SimpleRegexp> of(String source) {
        if (source.length() > LONGEST_SOURCE) {
            return Optional.empty();
        }
        List<Atom> atoms = new ArrayList<>();
        List<int[]> groups = new ArrayList<>(List.of(new int[2]));
        Deque<int[]> unclosed = new ArrayDeque<>();
        Matcher token = TOKEN.matcher(source);
        for (int at = 0; at < source.length(); at = token.end()) {
            if (!token.region(at, source.length()).lookingAt()) {
                return Optional.empty();
            }
            if (token.group("open") != null) {
                unclosed.push(new int[] {atoms.size(), 0});
                groups.add(unclosed.element());
            } else if (token.group("close") != null) {
                unclosed.pop()[1] = atoms.size();
            } else {
                atoms.add(new Atom(token));
            }
        }
        groups.get(0)[1] = atoms.size();
        boolean isSimple = !atoms.isEmpty()
                && atoms.get(0).least > 0
                && IntStream.range(0, atoms.size()).allMatch(i -> neverGivesBack(atoms, i) && isScannedOnce(atoms, i));
        return isSimple ? Optional.of(new SimpleRegexp(atoms, groups)) : Optional.empty();
    }

    /** Whether nothing that can come next could match a byte that an atom has taken. */
    private static boolean neverGivesBack(List<Atom> atoms, int index) {
        Atom atom = atoms.get(index);
        for (int next = index + 1; atom.least < atom.most && next < atoms.size(); next++) {
            if (atom.overlaps(atoms.get(next))) {
                return false;
            }
            if (atoms.get(next).least > 0) {
                break;
            }
        }
        return true;
    }

    /** Whether tries that fail cannot enter one long run again and again, which would take quadratic time. */
    private static boolean isScannedOnce(List<Atom> atoms, int index) {
        return atoms.get(index).most != UNBOUNDED
                || index == 0
                || index == atoms.size() - 1
                || (atoms.get(index - 1).least > 0 && !atoms.get(index - 1).overlaps(atoms.get(index)));
    }

    Match newMatch() {
        return new Match();
    }

    /** Searches texts, and holds the last match. It is for one thread. */
    final class Match {
        /** Where each atom starts, and then where the last one ends. */
        private final int[] positions = new int[atoms.length + 1];

        boolean find(byte[] text, int from, int to) {
            boolean[] firsts = atoms[0].members;
            for (int start = from; start < to; start++) {
                if (!firsts[text[start] & 0xFF]) {
                    continue;
                }
                if (matchesAt(text, start, to)) {
                    return true;
                }
                if (atoms[0].most == UNBOUNDED) {
                    // A try from later in the same run would fail in the same way.
                    start = positions[1] - 1;
                }
            }
            return false;
        }

        private boolean matchesAt(byte[] text, int from, int to) {
            int at = from;
            positions[0] = from;
            for (int i = 0; i < atoms.length; i++) {
                boolean[] members = atoms[i].members;
                int limit = at + Math.min(atoms[i].most, to - at);
                while (at < limit && members[text[at] & 0xFF]) {
                    at++;
                }
                positions[i + 1] = at;
                if (at - positions[i] < atoms[i].least) {
                    return false;
                }
            }
            return true;
        }

        int start(int group) {
            return positions[groups[group][0]];
        }

        int end(int group) {
            return positions[groups[group][1]];
        }
    }
}
