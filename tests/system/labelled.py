"""Labelled documents for the tests of train and classify."""
import random

from program import random_texts

COMMON = [f"word{number}" for number in range(60)]


def labelled_texts(seed, classes, each):
    """`class/number.txt` and its text. The classes overlap, so no model is always right."""
    chance = random.Random(seed)
    files = {}
    for place, name in enumerate(classes):
        words = COMMON[:]
        random.Random(place).shuffle(words)
        words = [word for pair in zip(COMMON, words) for word in pair]
        for number, text in enumerate(random_texts(chance.random(), each + place, words, 30)):
            files[f"{name}/{place}-{number:02}.txt"] = text
    return files


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def label_of(name):
    return name.split("/")[-2]
