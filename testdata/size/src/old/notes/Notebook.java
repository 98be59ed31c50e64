package notes;

import java.util.ArrayList;
import java.util.List;

public class Notebook {
    private final List<String> notes = new ArrayList<>();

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
        notes.add(note);
    }

    public void clear() {
        notes.clear();
    }
}
