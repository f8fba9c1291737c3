package dev.penstock.internal.table.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {

    private static final List<String> PATHS = List.of("a1.csv", "a2.csv", "a03.csv", "a+.tsv", "d/b.csv", "d/e/c.csv");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *.csv          | a03.csv a1.csv a2.csv
            a?.*           | a+.tsv a1.csv a2.csv
            a+.*           | a+.tsv
            */*.csv        | d/b.csv
            d/**           | d/b.csv d/e/c.csv
            **/?.csv       | d/b.csv d/e/c.csv
            **/a1.csv      | a1.csv
            {a1,d/b,a1}.*  | a1.csv d/b.csv
            *{1..3}.csv    | a03.csv a1.csv a2.csv
            a{03..01}.c*   | a03.csv
            x{9..10}{,.gz} | x10 x10.gz x9 x9.gz
            """)
    void finds(String pattern, String expected) {
        assertThat(Glob.find(
                        Glob.expand(pattern),
                        (glob, visitor) -> PATHS.stream()
                                .filter(path -> path.startsWith(glob.prefix()))
                                .forEach(visitor)))
                .containsExactly(expected.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a{1,{2,3}}                 | cannot nest
            a{1                        | must be closed
            {1..999999999999999999}    | 10000 paths
            {1..100}{1..100}{1..2}     | 10000 paths
            """)
    void refuses(String pattern, String cause) {
        assertThatThrownBy(() -> Glob.expand(pattern)).hasMessageContaining(cause);
    }
}
