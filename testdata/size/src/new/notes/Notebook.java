package notes;

import java.util.ArrayList;
import java.util.List;

public class Notebook {
    private final List<String> notes = new ArrayList<>();

    // The lambda and the anonymous class here give those below new numbers.
    public Object tidy() {
        notes.removeIf(note -> note.isBlank());
        return new Object() {};
    }

    public long count(String word) {
        return notes.stream().filter(note -> note.contains(word)).count();
    }

    public Runnable printer() {
        return new Runnable() {
            public void run() {
                for (String note : notes) {
                    System.out.println(note.strip());
                }
            }
        };
    }

    public void add(String note) {
        if (!notes.contains(note)) {
            notes.add(note);
        }
    }
}
