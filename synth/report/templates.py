"""Fill in a page's template. Every value is escaped, and any template can include `base.css`."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def fill(package: str, template: str, /, **values: object) -> str:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader("synth.report", ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format, "length_of": "{:.1%}".format}
    return environment.get_template(template).render(values)
