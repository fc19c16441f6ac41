import com.amazon.randomcutforest.config.TransformMethod;
import com.amazon.randomcutforest.parkservices.ThresholdedRandomCutForest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Reads lines of "entity,time,features...", runs a forest for each entity, and prints the flagged lines with scores. */
public class Forest {
  static final int SHINGLE = 4;

  public static void main(String[] args) throws Exception {
    var rows = Files.lines(Path.of(args[0])).map(line -> line.split(","));
    rows.collect(Collectors.groupingBy(cells -> cells[0])).values().parallelStream().forEach(records -> {
      var forest = ThresholdedRandomCutForest.builder()
          .dimensions((records.get(0).length - 2) * SHINGLE).shingleSize(SHINGLE).internalShinglingEnabled(true)
          .numberOfTrees(50).sampleSize(256).anomalyRate(0.01).transformMethod(TransformMethod.NORMALIZE)
          .randomSeed(1).build();
      for (var cells : records) {
        var result = forest.process(Arrays.stream(cells).skip(2).mapToDouble(Double::parseDouble).toArray(), 0);
        if (result.getAnomalyGrade() > 0) System.out.println(cells[0] + "," + cells[1] + ",3," + result.getRCFScore());
      }
    });
  }
}
