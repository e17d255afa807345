package io.github.rpcresources.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rpcresources.advice.Advice;
import io.github.rpcresources.advice.Advice.Level;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FindingsTest {
    @Test
    void eachCureIsGivenOnceWorstFirstAndNoSubjectIsLost() {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 200; round++) {
            List<Advice> found = IntStream.range(0, random.nextInt(12))
                    .mapToObj(i -> new Advice("subject " + i, "Seen.", "Cure " + random.nextInt(4), Map.of())
                            .at(List.of(Level.values()).get(random.nextInt(3))))
                    .toList();

            List<Advice> shown = Findings.joinedByCure(Findings.worstFirst(found));

            assertThat(shown).extracting(Advice::suggestion).doesNotHaveDuplicates();
            assertThat(shown.stream().map(Advice::level).toList()).isSorted();
            assertThat(shown.stream()
                            .flatMap(entry -> Stream.concat(Stream.of(entry.subject()), entry.alsoAbout().stream())))
                    .containsExactlyInAnyOrderElementsOf(
                            found.stream().map(Advice::subject).toList());
        }
    }

    @Test
    void anEntryTellsOfThreeSubjectsAndCountsTheRest() {
        List<Advice> alike = Stream.of("a", "b", "c", "d", "e")
                .map(name -> new Advice(name, "It failed.", "See the log.", Map.of()))
                .toList();

        assertThat(Findings.joinedByCure(alike))
                .extracting(Advice::finding)
                .containsExactly("It failed. Also b: It failed. Also c: It failed. And 2 more like these.");
    }

    @Test
    void allThatWasFoundAboutOneSubjectIsTold() {
        List<Advice> alike = Stream.of("One.", "Two.", "Three.", "Four.")
                .map(finding -> new Advice("a", finding, "See the log.", Map.of()))
                .toList();

        assertThat(Findings.joinedByCure(alike)).extracting(Advice::finding).containsExactly("One. Two. Three. Four.");
    }

    @Test
    void theSameWordsWithOtherSettingsAreAnotherCure() {
        List<Advice> found = Stream.of("a", "b")
                .map(name -> new Advice(name, "It refused.", "Raise it.", Map.of(name, "2")))
                .toList();

        assertThat(Findings.joinedByCure(found)).isEqualTo(found);
    }
}
