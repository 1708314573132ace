"""A PDF, as poppler reads it."""
import subprocess


def poppler(tool, pdf, *options):
    done = subprocess.run([tool, *options, "-", *(["-"] if tool == "pdftotext" else [])], input=pdf,
                          capture_output=True, check=True)
    return done.stdout.decode()


def lines_of(pdf):
    return [" ".join(line.split()) for line in poppler("pdftotext", pdf, "-layout").splitlines()]


def sizes_of_images(pdf):
    return [tuple(map(int, line.split()[3:5])) for line in poppler("pdfimages", pdf, "-list").splitlines()[2:]]
