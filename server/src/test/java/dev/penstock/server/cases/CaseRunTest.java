package dev.penstock.server.cases;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A runner that passes everything would prove nothing. */
@Tag("slow")
class CaseRunTest {
    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            --- query|SELECT 1 FORMAT TSV|--- expect|2        > expected:|2|got:|1
            --- await|SELECT 1 FORMAT TSV|--- expect|2        > expected:|2|got:|1
            --- query|SELECT 1 FORMAT TSV                     > no expect block
            --- run|SELECT * FROM missing                     > UNKNOWN_TABLE
            --- fail|SELECT 1|--- expect|SYNTAX_ERROR         > expected an error, but it succeeded
            --- fail|SELECT * FROM missing|--- expect|ABORTED > UNKNOWN_TABLE
            --- dance|{}                                      > unknown step: dance
            """)
    void aStepThatGoesWrongFailsItsCase(String steps, String message) {
        Case one = Case.parse("=== sample\nA note\n" + steps.replace('|', '\n')).get(0);

        assertThatThrownBy(() -> new CaseRun(Duration.ZERO).run("sample.cases", one))
                .hasMessageStartingWith("sample.cases:3 (sample)")
                .hasMessageContaining(message.replace('|', '\n'));
    }
}
